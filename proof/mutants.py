"""How many changes to the model's rules the Gherkin suite notices.

    python -m proof.mutants [--seed 11] [--sample 400] [--jobs N]

cosmic-ray makes the mutants. A place in the code is drawn first and then one of its operators, so that
arithmetic, which has eleven, does not swamp the rest.
"""

import argparse
import ast
import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from difflib import ndiff
from functools import cache
from itertools import chain, islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

import schedspec
from proof.judging import EVERY, SCENARIOS, functions_by_file, killer, scenarios_by_line

SOURCE = Path(schedspec.__file__).resolve().parent
ALLOCATOR_RULES = (
    "capacity",
    "compatibility",
    "devices",
    "inventory",
    "ledger",
    "pools",
    "requests",
    "results",
    "search",
    "solving",
    "usage",
)
_MODEL_FOLDERS = ("plugins", "controllers", "apiserver/admission", "scheduler/gangs")
_FILES = [
    *(SOURCE / "allocator" / f"{name}.py" for name in ALLOCATOR_RULES),
    *(file for folder in _MODEL_FOLDERS for file in sorted((SOURCE / "reference" / folder).rglob("*.py"))),
]
# Shortcuts for large clusters, and what only `explain` and unknown verdicts use. Unit tests judge those.
FILES_LEFT_OUT = {"screening", "places", "verdicts", "causes", "unmodelled", "zone_choice"}
FUNCTIONS_LEFT_OUT = {
    *("allows", "sign", "sign_screen", "screen", "sample_devices", "from_first_free"),
    *("labels_read", "verdict_keys", "scores", "raw_scores", "share_arrays"),
    *("use_arrays", "around_each", "_weighted", "_heights", "_screening", "nodes_read", "nodes_restored"),
    *("usage", "free_on", "unmet", "avoided", "repelling", "_counted", "_in_domain", "with_room_for"),
    *("with_default_constraints", "has_hard_defaults", "refused_claims", "on_load", "is_known", "_by_name"),
    *("claim_holders", "claims_of", "planner", "not_deselected_by", "__repr__"),
}
FILES = [file for file in _FILES if file.stem not in FILES_LEFT_OUT]
EQUIVALENT = Path(__file__).with_name("equivalent_mutants.yaml")
OPERATORS = {
    name: kind() for name in sorted(operator_names()) if not (kind := get_operator(name)).arguments()
}
_MUTABLE_SIGNS = set("+-*/%|&^~<>")


class Mutation(NamedTuple):
    file: Path
    line: int
    operator: str
    occurrence: int


class Mutant(NamedTuple):
    file: Path
    line: int
    source: str


def places(file: Path) -> list[list[Mutation]]:
    """The mutations of each place in a file."""
    nodes = [node for node in ast_nodes(get_ast(file.read_text())) if not _is_inert(node)]
    signs = [node for node in nodes if node.type == "operator"]
    found: dict[object, list[Mutation]] = defaultdict(list)
    for name, operator in OPERATORS.items():
        # Most operators replace one sign of arithmetic by another.
        candidates = signs if "ReplaceBinaryOperator" in name else nodes
        spots = [(node, span) for node in candidates for span in operator.mutation_positions(node)]
        for occurrence, (node, span) in enumerate(spots):
            if _is_in_scope(node):
                found[span].append(Mutation(file, span[0][0], name, occurrence))
    return list(found.values())


def _is_inert(node: Any) -> bool:
    """No operator applies to these, which are most nodes."""
    if node.type == "operator":
        return _MUTABLE_SIGNS.isdisjoint(node.value)
    return node.type in (
        "name",
        "string",
        "newline",
        "trailer",
        "atom_expr",
        "simple_stmt",
        "param",
        "tfpdef",
    )


def _is_in_scope(node: Any) -> bool:
    while parent := node.parent:
        function = parent.children[-1] if parent.type == "decorated" else parent
        if function.type == "funcdef" and function.name.value in FUNCTIONS_LEFT_OUT:
            return False
        # The `|` of an annotation is no rule.
        if parent.type in ("tfpdef", "annassign", "funcdef") and node.type not in ("suite", "simple_stmt"):
            before = node.get_previous_sibling()
            if before is not None and before.type == "operator" and before.value in (":", "->"):
                return False
        node = parent
    return True


@cache
def _reached() -> dict[tuple[Path, int], set[int]]:
    return scenarios_by_line(FILES)


def _witnesses(file: Path, line: int) -> list[int] | None:
    """The scenarios that run the statement at this line, or None if it is in no function's body."""
    around = [
        node
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0)
    ]
    if not any(isinstance(node, ast.FunctionDef) and node.body[0].lineno <= line for node in around):
        return None
    lines = range(around[-1].lineno, (around[-1].end_lineno or 0) + 1)
    return _likeliest_first({index for each in lines for index in _reached()[file, each]}, file)


def _likeliest_first(scenarios: Iterable[int], file: Path) -> list[int]:
    """A scenario that runs lines of the file which few others run is the likeliest to notice a change there."""
    rarity: dict[int, float] = defaultdict(float)
    for (reached_file, _), running in _reached().items():
        for index in running if reached_file == file else ():
            rarity[index] += 1 / len(running)
    return sorted(scenarios, key=lambda index: (-rarity[index], index))


def mutant(mutation: Mutation) -> Mutant | None:
    """None if it does not compile: such a one is not counted as killed."""
    source = mutate_code(mutation.file.read_text(), OPERATORS[mutation.operator], mutation.occurrence)
    try:
        ast.parse(source)
    except SyntaxError:
        return None
    return Mutant(mutation.file, mutation.line, source)


def survivor(mutant: Mutant) -> str | None:
    """If no scenario notices the mutant, its name: its file and its changed line."""
    file, line, mutated = mutant
    witnesses = _witnesses(file, line)
    order = _likeliest_first(EVERY, file) if witnesses is None else witnesses
    if killer({file: mutated}, order, in_place=witnesses is not None):
        return None
    difference = ndiff(file.read_text().splitlines(), mutated.splitlines())
    changes = [each for each in difference if each[0] in "+-"]
    added = [each[2:].strip() for each in changes if each[0] == "+"]
    removed = " ".join(each[2:].strip() for each in changes if each[0] == "-").strip()
    text = added[0] if added else f"without {removed}"
    name = f"{file.relative_to(SOURCE)}: {text}"
    print(f"line {line:3} of {name}", flush=True)
    return name


def draw(seed: int, sample: int, jobs: int | None) -> list[Mutant]:
    chance = random.Random(seed)
    with ProcessPoolExecutor(jobs, get_context("fork")) as pool:
        by_file = pool.map(places, FILES)
        # Worked out meanwhile, and once, for every later fork to inherit.
        _reached()
        functions_by_file()
        population = list(chain.from_iterable(by_file))
        print(f"{sample} of {len(population)} places, judged by {len(SCENARIOS)} scenarios", flush=True)
        chance.shuffle(population)
        mutations = map(chance.choice, population)
        drawn: list[Mutant] = []
        while batch := list(islice(mutations, sample - len(drawn))):
            drawn += filter(None, pool.map(mutant, batch))
    return drawn


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=11)
    parser.add_argument("--sample", type=int, default=400)
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    mutants = draw(arguments.seed, arguments.sample, arguments.jobs)
    with ProcessPoolExecutor(arguments.jobs, get_context("fork")) as pool:
        alive = list(filter(None, pool.map(survivor, mutants)))
    drawn = Counter(str(each.file.parent.relative_to(SOURCE)) for each in mutants)
    print("drawn:", ", ".join(f"{count} in {folder}" for folder, count in sorted(drawn.items())))
    labelled = {name for group in yaml.safe_load(EQUIVALENT.read_text()).values() for name in group}
    equivalent = sum(name in labelled for name in alive)
    killed, changing = len(mutants) - len(alive), len(mutants) - equivalent
    print(f"killed {killed} of {len(mutants)}; {equivalent} survivors are labelled as changing no behaviour")
    print(f"killed {killed / changing:.1%} of the {changing} others")


if __name__ == "__main__":
    main()
