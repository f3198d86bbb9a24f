const form = document.querySelector("form.filters");
const scenarios = [...document.querySelectorAll(".scenario")];
const texts = new Map(scenarios.map((each) => [each, each.textContent.toLowerCase()]));

function applyFilters() {
  const chosen = new FormData(form);
  const words = chosen.get("text").toLowerCase().split(/\s+/);
  const outcomes = chosen.getAll("outcome");
  for (const each of scenarios) {
    each.hidden = !(
      (!outcomes.length || outcomes.includes(each.dataset.outcome)) &&
      each.dataset.feature.startsWith(chosen.get("feature")) &&
      words.every((word) => texts.get(each).includes(word))
    );
  }
  const shown = scenarios.filter((each) => !each.hidden).length;
  document.getElementById("shown").textContent = `${shown} of ${scenarios.length} shown`;
}

function reveal(hash) {
  const target = scenarios.find((each) => `#${each.id}` === hash);
  if (!target) return;
  form.reset();
  applyFilters();
  target.open = true;
  target.scrollIntoView();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (link?.dataset.feature) {
    form.reset();
    form.elements.feature.value = link.dataset.feature;
    applyFilters();
  } else if (link) {
    reveal(link.getAttribute("href"));
  }
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== form.elements.text) {
    event.preventDefault();
    form.elements.text.focus();
  }
});
window.addEventListener("hashchange", () => reveal(location.hash));
form.addEventListener("input", applyFilters);
form.addEventListener("submit", (event) => event.preventDefault());
form.hidden = false;
applyFilters();
reveal(location.hash);
