"""One step of a scenario, as feature files are read into it and the fuzzer writes it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Keyword = Literal["given", "when", "then"]


class Step(NamedTuple):
    keyword: Keyword
    text: str
    table: Sequence[Sequence[str]] | None = None
    """The heading row first."""
    doc: str | None = None

    def table_lines(self) -> list[str]:
        """The table as Gherkin, with its columns aligned."""
        table = self.table or ()
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        return [f"| {' | '.join(map(str.ljust, row, widths))} |" for row in table]
