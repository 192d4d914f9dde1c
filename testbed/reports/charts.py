"""A finished figure: its legend and basis added, and rendered once for the page and once for a paper."""

from collections.abc import Mapping
from dataclasses import dataclass
from textwrap import fill
from typing import Any

from matplotlib.figure import Figure

from testbed.reports.style import render

_LINE_IN = 0.15
_LEGEND_LETTERS = 56  # across one column of a paper


@dataclass(frozen=True)
class Chart:
    name: str
    caption: str
    svg: bytes
    pdf: bytes


def wrapped(text: str, letters: int) -> str:
    """Short lines of printable letters, whatever the name. Both ends are kept, since marks come last."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return fill(text if len(text) <= 160 else f"{text[:100]} ... {text[-55:]}", letters, break_on_hyphens=False)


def finished(figure: Figure, name: str, caption: str, basis: str, legend: Mapping[str, Any] | None = None) -> Chart:
    """`basis` is printed on the figure itself, so that it cannot be parted from it."""
    basis = wrapped(basis, 66)
    figure.suptitle(basis, x=0.99, ha="right", fontsize=6, color="#555555")
    lines = basis.count("\n")
    if legend:
        labels = [wrapped(label, _LEGEND_LETTERS - 8) for label in legend]
        columns = max(1, min(4, _LEGEND_LETTERS // (max(map(len, labels)) + 7)))
        drawn = figure.legend(
            list(legend.values()), [" "] * len(labels), loc="outside lower center", ncols=columns, columnspacing=1
        )
        for text, label in zip(drawn.get_texts(), labels, strict=True):
            text.set_text(label)  # given to legend(), one that starts with _ may be left out
        lines += -(-sum(label.count("\n") + 1 for label in labels) // columns)
    figure.set_figheight(figure.get_figheight() + lines * _LINE_IN)
    return Chart(name, caption, pdf=render(figure, "pdf"), svg=render(figure, "svg"))
