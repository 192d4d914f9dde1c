"""Figures from summaries: each metric by policy, or against a parameter."""

from collections import defaultdict
from collections.abc import Iterator
from math import nan
from typing import Any

from testbed.reports.charts import Chart, finished, wrapped
from testbed.reports.statistics import estimate
from testbed.reports.studies import Metric, Point, Study, Trial, doubt_of, marked, shown, values_of
from testbed.reports.style import Looks, panels

MOST_FAMILIES = 8
_DRAWN = ("latency_mean_s", "drop_ratio", "energy_mean_j", "cost_mean", "throughput_gcycles_per_s", "on_time_ap")
_BARS = "Bars are 95% intervals of the mean over seeds; a single seed has none."


def _plotted(trials: list[Trial], metric: Metric) -> tuple[float, float]:
    value = estimate(values_of(trials, metric).values())
    if value is None:
        return nan, nan
    return value.mean * metric.scale, nan if value.margin is None else value.margin * metric.scale


def _metrics(study: Study) -> list[Metric]:
    return [metric for metric in study.metrics if metric.field in _DRAWN]


def bar_charts(study: Study, point: Point, looks: Looks) -> Iterator[Chart]:
    policies = study.points[point]
    labels = [wrapped(marked(policy, doubt_of(trials)), 22) for policy, trials in policies.items()]
    row_in = 0.1 + 0.14 * (max(label.count("\n") for label in labels) + 1)
    for metric in _metrics(study):
        figure, (axes,) = panels(height_in=0.7 + row_in * len(labels))
        for row, (policy, trials) in enumerate(policies.items()):
            mean, margin = _plotted(trials, metric)
            hatch = "////" if doubt_of(trials) else None
            axes.barh(row, mean, 0.7, xerr=margin, color=looks.colour(policy), hatch=hatch, capsize=2, ecolor="#444444")
        axes.set_yticks(range(len(labels)), labels)
        axes.set(xlabel=metric.title, xlim=(0, None), ylim=(len(labels) - 0.5, -0.5))
        axes.grid(False, axis="y")
        axes.locator_params("x", nbins=5)
        yield finished(figure, metric.field, f"{metric.title}. {_BARS}", study.basis)


def families(study: Study) -> list[tuple[str, list[Point]]]:
    """Each axis with the points along it, for every choice of the other axes."""
    found: dict[tuple[str, Point], list[Point]] = defaultdict(list)
    for axis in study.axes:
        for point in study.points:
            held = tuple(point[study.parameters.index(other)] for other in study.axes if other != axis)
            found[axis, held].append(point)
    # Longest first, so that a 2 x 6 grid leads with its two curves of six points.
    return sorted(((axis, points) for (axis, _), points in found.items() if len(points) > 1), key=lambda f: -len(f[1]))


def sweep_charts(study: Study, axis: str, points: list[Point], looks: Looks) -> Iterator[Chart]:
    held = study.describe(points[0], set(study.axes) - {axis})
    values = [point[study.parameters.index(axis)] for point in points]
    numbers = [value for value in values if not isinstance(value, str)]
    numeric = len(set(numbers)) == len(values)
    if numeric:
        points = [point for _, point in sorted(zip(numbers, points, strict=True))]
    places = sorted(numbers) if numeric else list(range(len(values)))
    policies = dict.fromkeys(policy for point in points for policy in study.points[point])
    for metric in _metrics(study):
        figure, (axes,) = panels(height_in=2.2)
        legend, means = {}, []
        for policy in policies:
            cells = [study.points[point].get(policy, []) for point in points]
            heights, margins = zip(*(_plotted(trials, metric) for trials in cells), strict=True)
            look: dict[str, Any] = looks.line(policy) | ({} if numeric else {"linestyle": "none"})
            bars = axes.errorbar(places, heights, margins, capsize=2, elinewidth=0.7, **look)
            legend[marked(policy, doubt_of(trial for trials in cells for trial in trials))] = bars.lines[0]
            for place, height, trials in zip(places, heights, cells, strict=True):
                if doubt_of(trials):
                    (legend["the points in doubt"],) = axes.plot(place, height, "o", ms=9, mfc="none", mec="red")
            means += [height for height in heights if height == height]
        if means and max(means) > 30 * min(means) > 0 and metric.scale == 1:
            axes.set_yscale("log")
        else:
            axes.set_ylim(bottom=max(axes.get_ylim()[0], -0.02 * axes.get_ylim()[1]))
        if not numeric:
            axes.set_xticks(places, [wrapped(shown(value), max(5, 44 // len(values))) for value in values])
        elif places[-1] > 50 * places[0] > 0:
            axes.set_xscale("log")
        elif len(places) <= 8 and all(place == int(place) for place in places):
            axes.set_xticks(places)
        axes.set(xlabel=wrapped(axis, 48), ylabel=metric.title)
        caption = f"{metric.title} against {axis}{f', at {held}' if held else ''}. {_BARS}"
        basis = "; ".join(filter(None, (held, study.basis)))
        yield finished(figure, f"{metric.field}-by-{axis}-{held}", caption, basis, legend)
