"""A fidelity folder's figures, as PDF."""

import json
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from testbed.backends.trust import LONG_S
from testbed.fidelity.rig import Sample
from testbed.reports.style import PAGE_IN, Looks, panels, paper, render

_NAMES = {"timer": "timer", "model": "model", "quota": "kernel quota alone", "link": "link"}


def _scatter(axes: Axes, looks: Looks, name: str, x: Any, y: Any, size: float = 2.5) -> None:
    look = looks.line(name)
    axes.plot(x, y, color=look["color"], marker=look["marker"], linestyle="", label=name, alpha=0.7, markersize=size)


def _errors(samples: list[Sample], checks: tuple[str, ...], size_label: str, size_scale: float) -> Figure:
    figure, (by_size, spread) = panels(1, 2, width_in=PAGE_IN)
    looks = Looks()
    for check, condition in dict.fromkeys((s.check, s.condition) for s in samples if s.check in checks):
        own = [s for s in samples if (s.check, s.condition) == (check, condition) and s.ideal_s >= LONG_S]
        name, errors = f"{_NAMES[check]}, {condition}", np.array([100 * (s.observed_s / s.ideal_s - 1) for s in own])
        if own:
            _scatter(by_size, looks, name, [s.size * size_scale for s in own], errors)
            spread.ecdf(np.maximum(abs(errors), 1e-3), color=looks.colour(name), label=name)
    by_size.set(xscale="log", xlabel=size_label, ylabel="Observed against ideal (%)")
    spread.set(xscale="log", xlabel="Absolute error (%), intervals of 100 ms or more", ylabel="Share of tasks")
    spread.legend()
    return figure


def _waits(samples: list[Sample]) -> Figure:
    figure, (axes,) = panels()
    looks, numbers = Looks(), [sample.size for sample in samples]
    axes.plot(numbers, [s.ideal_s for s in samples], color=looks.colour("model"), label="Lindley's recursion")
    _scatter(axes, looks, "measured", numbers, [s.observed_s for s in samples])
    axes.set(xlabel="Task", ylabel="Wait (wall seconds)")
    axes.legend()
    return figure


def _simulator(rows: list[dict[str, Any]]) -> Figure:
    figure, grid = panels(1, 3, width_in=PAGE_IN, height_in=2.9)
    titles = {"latency": "Mean latency (s)", "p95": "95th percentile (s)", "energy": "Estimated energy (J)"}
    looks = Looks()
    for axes, (key, title) in zip(grid, titles.items(), strict=True):
        for row in rows:
            name = f"{row['scenario']}, {row['policy']}, {row['pacing']}" + " (UNTRUSTED)" * (not row["trusted"])
            _scatter(axes, looks, name, row["simulated"][key], row["live"][key], size=5)
        most = 1.1 * max(row[side][key] for row in rows for side in ("simulated", "live")) or 1
        axes.plot([0, most], [0, most], color="#999999", linewidth=0.6, zorder=0)
        axes.set(title=title, xlabel="Simulated", ylabel="Live")
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def draw(folder: Path) -> None:
    result = json.loads((folder / "fidelity.json").read_bytes())
    samples = msgspec.json.Decoder(Sample).decode_lines((folder / "samples.jsonl").read_bytes())
    with paper():
        figures = {
            "compute": _errors(samples, ("timer", "model", "quota"), "CPU time (ms)", 1000),
            "links": _errors(samples, ("link",), "Size (Mbit)", 1),
            "simulator": _simulator(result["comparisons"]),
        }
        if waits := [sample for sample in samples if sample.check == "wait"]:
            figures["queueing"] = _waits(waits)
        for name, figure in figures.items():
            trust = "" if result["trusted"] else ", UNTRUSTED"
            figure.suptitle(f"Measured on {result['backend']}{trust}", fontsize=8)
            (folder / f"{name}.pdf").write_bytes(render(figure, "pdf"))
