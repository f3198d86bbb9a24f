"""An explorer's tables and pictures. pandas is imported when the first table is asked for."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from schedspec.explore import rows
from schedspec.explore.survey import Survey

if TYPE_CHECKING:
    from pandas import DataFrame


class Views(ABC):
    notes: list[str]
    """What was assumed, left out or could not be read."""

    @abstractmethod
    def survey(self) -> Survey: ...

    @abstractmethod
    def _heading(self) -> str: ...

    @property
    def nodes(self) -> "DataFrame":
        return self._frame(rows.NodeRow, rows.node_rows)

    @property
    def devices(self) -> "DataFrame":
        """DRA's devices and Koordinator's cards, with a column for each capacity and attribute."""
        from schedspec.explore.frames import device_frame

        return device_frame(self.survey())

    @property
    def pools(self) -> "DataFrame":
        return self._frame(rows.PoolRow, rows.pool_rows)

    @property
    def claims(self) -> "DataFrame":
        return self._frame(rows.ClaimRow, rows.claim_rows)

    @property
    def reservations(self) -> "DataFrame":
        return self._frame(rows.ReservationRow, rows.reservation_rows)

    @property
    def pods(self) -> "DataFrame":
        return self._frame(rows.PodRow, rows.pod_rows)

    def __repr__(self) -> str:
        counts = ", ".join(f"{name}: {text}" for name, text in rows.summary(self.survey()).items())
        return "\n".join([f"<{self._heading()}; {counts}>", *(f"note: {note}" for note in self.notes)])

    def _repr_html_(self) -> str:
        from html import escape

        counts = rows.summary(self.survey())
        head = "".join(f'<th style="text-align:left">{name}</th>' for name in counts)
        body = "".join(f'<td style="text-align:left">{text}</td>' for text in counts.values())
        notes = "".join(f"<div><i>Note: {escape(note)}</i></div>" for note in self.notes)
        return (
            f"<div><b>{escape(self._heading())}</b><table><tr>{head}</tr><tr>{body}</tr></table>{notes}</div>"
        )

    def _frame(self, row_type: Any, make_rows: Callable[[Survey], Iterable[Any]]) -> "DataFrame":
        from schedspec.explore.frames import frame

        return frame(row_type, make_rows(self.survey()))
