"""How many changes to the model's rules the Gherkin suite notices.

    python -m proof.mutants [--seed 0] [--sample 300]

cosmic-ray makes the mutants. A place in the code is drawn first and then one of its operators, so that
arithmetic, which has eleven, does not swamp the rest.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator
from difflib import ndiff
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

import schedspec
from proof.judging import killer, scenarios_by_line

SOURCE = Path(schedspec.__file__).resolve().parent
ALLOCATOR_RULES = (
    "capacity",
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
FILES = [
    *(SOURCE / "allocator" / f"{name}.py" for name in ALLOCATOR_RULES),
    *(
        file
        for part in ("dra", "koordinator", "plugins")
        for file in sorted((SOURCE / "reference" / part).glob("*.py"))
    ),
]
EQUIVALENT = Path(__file__).with_name("equivalent_mutants.yaml")


class Mutation(NamedTuple):
    file: Path
    line: int
    operator: Any
    occurrence: int


def places() -> list[list[Mutation]]:
    """The mutations of each place in the code."""
    kinds = [get_operator(name) for name in sorted(operator_names())]
    operators = [kind() for kind in kinds if not kind.arguments()]
    found: dict[object, list[Mutation]] = defaultdict(list)
    for file in FILES:
        nodes = list(ast_nodes(get_ast(file.read_text())))
        for operator in operators:
            spots = [(node, start) for node in nodes for start, _ in operator.mutation_positions(node)]
            for occurrence, (node, start) in enumerate(spots):
                if not _is_type(node):
                    found[file, start].append(Mutation(file, start[0], operator, occurrence))
    return list(found.values())


def _is_type(node: Any) -> bool:
    """The `|` of an annotation is no rule."""
    while parent := node.parent:
        is_annotation = parent.type in ("tfpdef", "annassign") or parent.type == "funcdef"
        if (
            is_annotation
            and node.get_previous_sibling() in (":", "->")
            and node.type not in ("suite", "simple_stmt")
        ):
            return True
        node = parent
    return False


def survivors(seed: int, sample: int) -> Iterator[str]:
    """Each as its file and its changed line."""
    chance = random.Random(seed)
    reached = scenarios_by_line(FILES)
    for place in chance.sample(places(), sample):
        file, line, operator, occurrence = chance.choice(place)
        original = file.read_text()
        mutated = mutate_code(original, operator, occurrence)
        if not killer({file: mutated}, reached[file, line]):
            changes = [each for each in ndiff(original.splitlines(), mutated.splitlines()) if each[0] in "+-"]
            text = changes[-1][2:].strip() if changes[-1][0] == "+" else f"without {changes[-1][2:].strip()}"
            name = f"{file.relative_to(SOURCE)}: {text}"
            print(f"line {line:3} of {name}", flush=True)
            yield name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sample", type=int, default=300)
    arguments = parser.parse_args()
    alive = list(survivors(arguments.seed, arguments.sample))
    labelled = {name for group in yaml.safe_load(EQUIVALENT.read_text()).values() for name in group}
    equivalent = sum(name in labelled for name in alive)
    killed, changing = arguments.sample - len(alive), arguments.sample - equivalent
    print(
        f"killed {killed} of {arguments.sample}; {equivalent} survivors are labelled as changing no behaviour"
    )
    print(f"killed {killed / changing:.1%} of the {changing} others")


if __name__ == "__main__":
    main()
