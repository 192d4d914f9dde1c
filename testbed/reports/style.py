"""How every figure looks and is saved.

with paper():
    figure, (axes,) = panels()
    axes.plot(x, y, **Looks(policies).line("dsso"))
    path.write_bytes(render(figure, "pdf"))
"""

import io
import logging
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

COLUMN_IN = 3.5
PAGE_IN = 7.16
"""The widths of one column and of both, in a two-column paper."""
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
"""Okabe and Ito's colour-blind safe set, with grey for its yellow, which is faint on white."""
_MARKERS = "osD^vPX"
_DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))

_SETTINGS: dict[str, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.formatter.useoffset": False,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "hatch.linewidth": 0.5,
    "pdf.fonttype": 42,  # TrueType: publishers refuse Type 3
    "svg.hashsalt": "testbed",
    "text.parse_math": False,  # $x$ in a name is text
}
_UNDATED: dict[str, dict[str, None]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


@contextmanager
def paper() -> Iterator[None]:
    """Make and render figures inside this. The caller's own Matplotlib settings neither apply nor change."""
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    with matplotlib.style.context(_SETTINGS, after_reset=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def panels(
    rows: int = 1, columns: int = 1, *, width_in: float = COLUMN_IN, height_in: float = 2.4, **options: Any
) -> tuple[Figure, list[Axes]]:
    """A figure that needs no display, and its axes row by row. `options` go to `Figure.subplots`."""
    figure = Figure((width_in, height_in), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False, **options).flat)


def render(figure: Figure, kind: str) -> bytes:
    """The figure as "pdf", "svg" or "png". The same figure gives the same bytes."""
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis) if axis.get_scale() == "log"):
        _label_plainly(axis)
    file = io.BytesIO()
    figure.savefig(file, format=kind, dpi=200, metadata=_UNDATED.get(kind))
    figure.set_layout_engine("none")  # the layout is worked out once, whatever the number of formats
    return file.getvalue()


def _label_plainly(axis: Axis) -> None:
    """Matplotlib labels a logarithmic axis with mathtext, which is off."""
    least, most = sorted(axis.get_view_interval())
    if most < 100 * least:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())


class Looks:
    """Gives each name one colour, dash and marker, so that it is the same in every figure and in grey print."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}

    def line(self, name: str) -> dict[str, Any]:
        """Keyword arguments for `Axes.plot`."""
        number = self._numbers.setdefault(name, len(self._numbers))
        return {
            "color": COLOURS[number % len(COLOURS)],
            "linestyle": _DASHES[number % len(_DASHES)],
            "marker": _MARKERS[number % len(_MARKERS)],
        }

    def colour(self, name: str) -> str:
        return str(self.line(name)["color"])
