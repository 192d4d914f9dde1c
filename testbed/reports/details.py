"""What the records of one setting show: latency's distribution and its parts."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from testbed.reports.charts import Chart, finished, wrapped
from testbed.reports.digest import Digest
from testbed.reports.recovery import Floats
from testbed.reports.style import COLOURS, Looks, panels

PARTS = ("Retries", "Radio wait", "Upload", "Queue", "Compute", "Return")
"""The titles of `records.BREAKDOWN`."""
_FILLS = ((7, "xxxx"), (5, "////"), (0, ""), (4, "...."), (2, ""), (3, "||||"))
"""For each part, an index into COLOURS and a hatching."""
_STEPS = 400
Pooled = dict[tuple[str, str], list[Digest]]
"""By policy and the label to show: one digest for each run."""


def mean_parts_s(digests: list[Digest]) -> Floats | None:
    """Each run's mean over its finished jobs, averaged over the runs, as mean latency is."""
    means = [np.divide(one.parts_s, done) for one in digests if (done := len(one.outcomes) - one.reasons.total())]
    return np.array(means).mean(axis=0) if means else None


def distribution_charts(pooled: Pooled, basis: str, looks: Looks) -> Iterator[Chart]:
    curves = {}
    for key, digests in pooled.items():
        spans_s = np.sort(np.concatenate([one.spans_s for one in digests]))
        if done := int(np.isfinite(spans_s).sum()):
            # Even steps for the body, and steps that shrink towards the slowest job for the tail.
            steps = np.union1d(np.linspace(0, done - 1, _STEPS), done - np.geomspace(1, done, _STEPS)).round()
            ranks = np.unique(steps.astype(np.int64))
            curves[key] = spans_s[ranks], ranks / len(spans_s), (ranks + 1) / len(spans_s)
        else:
            curves[key] = (np.empty(0),) * 3
    medians = [float(np.median(latencies_s)) for latencies_s, _, _ in curves.values() if len(latencies_s)]
    for name, title in (("latency-cdf", "Share of jobs done"), ("latency-tail", "Share of jobs not done")):
        if not medians:
            return
        figure, (axes,) = panels(height_in=2.2)
        legend = {}
        for (policy, label), (latencies_s, before, after) in curves.items():
            look = looks.line(policy) | {"marker": None}
            if name == "latency-cdf":
                (legend[label],) = axes.step(latencies_s, after, where="post", **look)
            else:
                (legend[label],) = axes.step(latencies_s, 1 - before, where="pre", **look)
        axes.set(xlabel="Latency (s)", ylabel=title)
        if name == "latency-cdf":
            axes.set_ylim(0, 1.02)
        else:
            axes.set_yscale("log")
        if max(medians) > 10 * min(medians) > 0:
            axes.set_xscale("log")
        caption = f"{title} within a latency, over all seeds. A failed job is never done."
        yield finished(figure, name, caption, basis, legend)


def breakdown_chart(pooled: Pooled, basis: str) -> Iterator[Chart]:
    rows = {label: parts for (_, label), digests in pooled.items() if (parts := mean_parts_s(digests)) is not None}
    if not rows:
        return
    labels, parts_s = [wrapped(label, 22) for label in rows], np.array(list(rows.values()))
    figure, (axes,) = panels(height_in=0.7 + len(rows) * (0.24 + 0.14 * max(label.count("\n") for label in labels)))
    legend, starts_s = {}, parts_s.cumsum(axis=1) - parts_s
    for index, (title, (colour, hatch)) in enumerate(zip(PARTS, _FILLS, strict=True)):
        if parts_s[:, index].max() > 1e-9:
            look: dict[str, Any] = {"color": COLOURS[colour], "hatch": hatch, "edgecolor": "white", "linewidth": 0.3}
            legend[title] = axes.barh(range(len(rows)), parts_s[:, index], 0.7, starts_s[:, index], **look)
    axes.set_yticks(range(len(rows)), labels)
    axes.set(xlabel="Mean latency (s)", ylim=(len(rows) - 0.5, -0.5))
    axes.grid(False, axis="y")
    axes.locator_params("x", nbins=5)
    caption = "Where the time goes, along the critical path of each job that finished."
    yield finished(figure, "breakdown", caption, basis, legend)
