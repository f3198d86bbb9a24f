"""The drawing toolkit. Shapes take a style by name, so that every picture looks alike in both themes.

Text:   title, label, strong, muted, inverse (on a `used` shape), good, bad; add "small" or "mono".
Shapes: used (solid), reserved (hatched), blocked (dotted), broken (crossed), free (outline), panel.
Lines:  rule (faint), stroke, dashed; good-line, bad-line.
"""

import base64
import re
import unicodedata
from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import Literal

WIDTH = 880
MARGIN = 20

_THEMES = {
    "light": {
        "paper": "#ffffff",
        "panel": "#f3f5f8",
        "ink": "#1f2328",
        "muted": "#59636e",
        "rule": "#d1d9e0",
        "edge": "#818b98",
        "used": "#1d5fbf",
        "on_used": "#ffffff",
        "wash": "#fff6dd",
        "hatch": "#d9a032",
        "good": "#1a7f37",
        "bad": "#cf222e",
    },
    "dark": {
        "paper": "#0d1117",
        "panel": "#171d26",
        "ink": "#e6edf3",
        "muted": "#9ba5b0",
        "rule": "#30363d",
        "edge": "#6e7681",
        "used": "#6cb0ff",
        "on_used": "#07111f",
        "wash": "#2b2210",
        "hatch": "#a87a1c",
        "good": "#4ac26b",
        "bad": "#ff7b72",
    },
}
_COLOURS = """
text{{fill:{ink}}} .muted{{fill:{muted}}} .inverse{{fill:{on_used}}} .good{{fill:{good}}} .bad{{fill:{bad}}}
.paper{{fill:{paper};stroke:{rule}}} .panel{{fill:{panel}}} .plain{{fill:{paper}}} .used{{fill:{used}}}
.free{{fill:{paper};stroke:{edge}}} .reserved{{stroke:{hatch}}} .blocked,.broken{{stroke:{edge}}}
.wash{{fill:{wash}}} .hatch{{stroke:{hatch}}} .dot{{fill:{edge}}} .rule{{stroke:{rule}}}
.stroke,.dashed{{stroke:{edge}}} .good-line{{stroke:{good}}} .bad-line{{stroke:{bad}}}
"""
_SHAPES = """
text{font:12px system-ui,-apple-system,"Segoe UI",Helvetica,Arial,sans-serif}
.title{font-size:16px;font-weight:600} .strong{font-weight:600} .small{font-size:11px}
.mono{font-family:ui-monospace,Menlo,Consolas,"DejaVu Sans Mono",monospace}
.reserved{fill:url(#hatched)} .blocked{fill:url(#dotted)} .broken{fill:url(#crossed)}
.dashed{stroke-dasharray:3 3} .good-line,.bad-line{fill:none;stroke-width:2;stroke-linecap:round}
"""
_PATTERNS = """
<pattern id="hatched" width="6" height="6" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
<rect class="wash" width="6" height="6"/><path class="hatch" stroke-width="1.6" d="M3 0v6"/></pattern>
<pattern id="dotted" width="5" height="5" patternUnits="userSpaceOnUse">
<rect class="panel" width="5" height="5"/><circle class="dot" cx="2.5" cy="2.5" r=".8"/></pattern>
<pattern id="crossed" width="7" height="7" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
<rect class="panel" width="7" height="7"/><path class="stroke" stroke-width=".7" d="M3 0v7M0 3h7"/></pattern>
"""
_MARKS = {
    "tick": ("good-line", "m-4 0l3 3l5-7"),
    "cross": ("bad-line", "m-4-4l8 8m0-8l-8 8"),
    "warning": ("bad", "m0-6l6 11h-12z"),
}
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


class Picture:
    """Shows itself in a notebook; `save` writes it as a file."""

    def __init__(self, svg: str, title: str) -> None:
        self.svg, self.title = svg, title

    def save(self, path: str | Path) -> None:
        Path(path).write_text(self.svg, encoding="utf-8")

    def html(self) -> str:
        """As an image, which keeps its styles apart from the page's."""
        data = base64.b64encode(self.svg.encode()).decode()
        return (
            f'<img style="max-width:100%" alt="{escape(self.title)}" src="data:image/svg+xml;base64,{data}">'
        )

    def _repr_html_(self) -> str:
        # JupyterLab shows no bare SVG in a notebook that has not been run or trusted, such as a fresh clone's.
        return self.html()

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return f"<Picture: {self.title}>"


def text_width(text: str, style: str = "") -> float:
    """An estimate on the generous side, since the reader's font is not known."""
    size = 16 if "title" in style else 11 if "small" in style else 12
    if "mono" in style:
        return size * sum(1.0 if _is_wide(each) else 0.61 for each in text)
    ems = sum(
        0.33 if each in "iljtfrI.,:;'/ ()-" else 0.92 if each in "mwMW%" or _is_wide(each) else 0.62
        for each in text
    )
    return size * ems * (1.13 if "strong" in style or "title" in style else 1)


def _is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in "WF"


def fitted(text: str, room: float, style: str = "") -> str:
    """Cut in the middle, because names differ at their ends."""
    if text_width(text, style) <= room:
        return text
    for kept in range(min(len(text), int(room / 3)), 1, -1):
        short = f"{text[: (kept + 1) // 2]}…{text[-(kept // 2) :]}"
        if text_width(short, style) <= room:
            return short
    return "…"


def _safe(text: str) -> str:
    return escape(_NOT_XML.sub("\ufffd", text))


class Canvas:
    def __init__(self, title: str, subtitle: str = "", width: int = WIDTH) -> None:
        self.width, self._title = width, f"{title}: {subtitle}" if subtitle else title
        self._parts: list[str] = []
        end = self.text(MARGIN, 32, title, "title", room=width - 2 * MARGIN)
        self.text(end + 12, 32, subtitle, "muted", room=width - end - 12 - MARGIN)
        self.top = 50
        """Where the room below the heading begins."""

    def text(
        self,
        x: float,
        y: float,
        text: str,
        style: str = "label",
        *,
        room: float | None = None,
        anchor: Literal["start", "middle", "end"] = "start",
    ) -> float:
        """`y` is the baseline. Returns about where text that starts at `x` ends."""
        if not text:
            return x
        shown = text if room is None else fitted(text, room, style)
        aligned = "" if anchor == "start" else f' text-anchor="{anchor}"'
        tip = "" if shown == text else f"<title>{_safe(text[:500])}</title>"
        self._parts.append(
            f'<text class="{style}" x="{x:.1f}" y="{y:.1f}"{aligned}>{_safe(shown)}{tip}</text>'
        )
        return x + text_width(shown, style)

    def rect(self, x: float, y: float, width: float, height: float, style: str, radius: float = 3) -> None:
        size = f'width="{max(width, 0):.1f}" height="{height:.1f}" rx="{radius:g}"'
        self._parts.append(f'<rect class="{style}" x="{x:.1f}" y="{y:.1f}" {size}/>')

    def line(self, x1: float, y1: float, x2: float, y2: float, style: str = "rule") -> None:
        self._parts.append(f'<path class="{style}" d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}"/>')

    def mark(self, x: float, y: float, name: str) -> None:
        """A tick, cross or warning, centred there. Drawn, since fonts differ in the symbols they have."""
        style, outline = _MARKS[name]
        self._parts.append(f'<path class="{style}" d="M{x:.1f} {y:.1f}{outline}"/>')

    def bar(
        self, x: float, y: float, width: float, height: float, parts: Iterable[tuple[str, float]]
    ) -> None:
        """An outline, filled from the left with each style's fraction. Anything above zero shows."""
        self.rect(x, y, width, height, "free", 2)
        end = x + width
        for style, fraction in parts:
            if fraction > 0 and x < end:
                length = min(max(fraction * width, 2), end - x)
                self.rect(x, y, length, height, style, 2)
                x += length

    def legend(self, y: float, entries: Iterable[tuple[str, str]]) -> None:
        """Each entry is a shape's style, or a mark, and its meaning."""
        x: float = MARGIN
        for style, meaning in entries:
            if style in _MARKS:
                self.mark(x + 11, y - 4, style)
            elif style == "part":
                self.bar(x, y - 10, 20, 12, [("used", 0.5)])
            else:
                self.rect(x, y - 10, 20, 12, style, 2)
            x = self.text(x + 26, y, meaning, "muted small") + 16

    def picture(self, height: float) -> Picture:
        light, dark = (_COLOURS.format(**_THEMES[theme]) for theme in ("light", "dark"))
        head = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{self.width}" height="{height:.0f}"'
            f' viewBox="0 0 {self.width} {height:.0f}" role="img"><title>{_safe(self._title)}</title>'
            f"<style>{_SHAPES}{light}@media (prefers-color-scheme:dark){{{dark}}}</style>"
            f"<defs>{_PATTERNS}</defs>"
            # With a ground of its own it stays readable where the page's theme is not the system's.
            f'<rect class="paper" x=".5" y=".5" width="{self.width - 1}" height="{height - 1:.0f}" rx="8"/>'
        )
        return Picture("\n".join([head, *self._parts, "</svg>\n"]), self._title)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
