"""One policy's run over time: its jobs, each slice, each server, and the faults."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from testbed.reports.charts import Chart, finished, wrapped
from testbed.reports.digest import BINS, FAILED, ON_TIME, Digest, Occupancy
from testbed.reports.style import COLOURS, Looks, panels
from testbed.scenario.layout import LOCAL, Layout

_NAMED_LANES = 24
_NAMED_SLICES = 8
_MOST_OUTAGES = 200
_FAULT, _RECOVERY = COLOURS[1], COLOURS[2]


def timeline_chart(name: str, label: str, basis: str, jobs: Digest, occupancy: Occupancy, layout: Layout) -> Chart:
    lanes = [(slice.name, server) for slice in layout.slices.values() for server in slice.speeds_hz]
    lanes_in = 0.3 + 0.11 * min(len(lanes), _NAMED_LANES)
    figure, (top, middle, bottom) = panels(3, height_in=2.3 + lanes_in, sharex=True, height_ratios=(0.9, 0.7, lanes_in))
    edges_s = np.linspace(0, occupancy.horizon_s, BINS + 1)
    legend = _draw_jobs(top, jobs, occupancy.horizon_s)

    looks = Looks([*layout.slices, LOCAL])
    for place in (*layout.slices, LOCAL):
        if (place, "") in occupancy.rows:
            line = middle.stairs(occupancy.rows[place, ""], edges_s, color=looks.colour(place), baseline=None)
            if len(layout.slices) <= _NAMED_SLICES:
                legend[f"in {place}"] = line
    middle.set(ylabel="Open tasks", ylim=(0, None))

    busy = 100 * np.array([occupancy.rows.get(lane, np.zeros(BINS)) for lane in lanes])
    extent = (0, occupancy.horizon_s, len(lanes) - 0.5, -0.5)
    sharp = "none" if len(lanes) <= 200 else "auto"
    image = bottom.imshow(busy, "Blues", aspect="auto", vmin=0, vmax=100, extent=extent, interpolation=sharp)
    figure.colorbar(image, label="Busy (%)", pad=0.02, aspect=14, ticks=(0, 50, 100))
    named = range(0, len(lanes), -(-len(lanes) // _NAMED_LANES))
    names = [lanes[row][1] if len(layout.slices) == 1 else f"{lanes[row][0][:12]} {lanes[row][1]}" for row in named]
    bottom.set_yticks(named, [wrapped(name, 30) for name in names], fontsize=6)
    bottom.set(xlabel="Emulated time (s)", xlim=extent[:2], ylim=extent[2:])
    bottom.grid(False)

    legend |= _draw_outages(top, bottom, jobs, lanes, occupancy.horizon_s)
    caption = (
        f"Timeline of {label}: latency by time of arrival, open tasks in each slice, and each server's busy share."
    )
    return finished(figure, name, caption, f"{label}; {basis}", legend)


def _draw_jobs(axes: Axes, jobs: Digest, horizon_s: float) -> dict[str, Any]:
    outcomes, edges_s = np.asarray(jobs.outcomes), np.linspace(0, horizon_s, BINS + 1)
    steps = np.clip(np.asarray(jobs.arrivals_s) * (BINS / horizon_s), 0, BINS - 1).astype(np.int64)
    done = outcomes != FAILED
    counts = np.bincount(steps[done], minlength=BINS)
    sums_s = np.bincount(steps[done], jobs.spans_s[done], BINS)
    middles_s = (edges_s[1:] + edges_s[:-1]) / 2
    axes.plot(middles_s[counts > 0], sums_s[counts > 0] / counts[counts > 0], ".-", color="black", ms=2, lw=0.7)
    axes.set(ylabel="Latency (s)", ylim=(0, 1.15 * axes.get_ylim()[1]))
    dropped_s = middles_s[np.unique(steps[outcomes != ON_TIME])]
    if not len(dropped_s):
        return {}
    (marks,) = axes.plot(dropped_s, [0.95] * len(dropped_s), "|", c=COLOURS[3], transform=axes.get_xaxis_transform())
    return {"drops": marks}


def _draw_outages(top: Axes, bottom: Axes, jobs: Digest, lanes: list[tuple[str, str]], end_s: float) -> dict[str, Any]:
    legend: dict[str, Any] = {}
    outages = [outage for outage in jobs.outages if outage.start_s < end_s][:_MOST_OUTAGES]
    for outage in outages:
        until_s = end_s if outage.end_s is None else min(outage.end_s, end_s)
        look: dict[str, Any] = {"hatch": "////" if outage.planned else "xxxx", "edgecolor": _FAULT, "facecolor": "none"}
        legend["fault" if outage.planned else "UNPLANNED fault"] = Patch(**look)
        top.axvspan(outage.start_s, until_s, color=_FAULT, alpha=0.15, linewidth=0)
        rows = [row for row, lane in enumerate(lanes) if outage.target in lane]
        if rows:
            bottom.barh(rows, until_s - outage.start_s, 1, outage.start_s, linewidth=0.6, **look)
        words = wrapped(outage.kind, 12)
        if outage.recovery_s is not None:
            words += f"\n+{outage.recovery_s:.2g} s"
            legend["recovery"] = top.axvspan(until_s, until_s + outage.recovery_s, color=_RECOVERY, alpha=0.3, lw=0)
        if len(outages) <= 5:
            where = {"xycoords": top.get_xaxis_transform(), "xytext": (0, 1), "textcoords": "offset points"}
            top.annotate(words, (outage.start_s, 1), fontsize=6, va="bottom", **where)  # type: ignore[arg-type]
    return legend
