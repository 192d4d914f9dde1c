"""A run's summary, as a table or as JSON."""

import sys

import msgspec
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from testbed.results.run import Run
from testbed.results.summary import Summary


def plain_console(stderr: bool = False) -> Console:
    """Users' names are never read as markup, and a pipe or a pod's log is never cut to 80 columns."""
    terminal = (sys.stderr if stderr else sys.stdout).isatty()
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=None if terminal else 200)


def figure(value: float | None, spec: str = ".3f") -> str:
    return "-" if value is None else format(value, spec)


def summary_table(summaries: list[Summary], live: bool) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("policy", overflow="fold")
    titles = ["jobs", "dropped", "latency\nmean s", "latency\np95 s", "energy\nJ", "cost", "on time\nGcycle/s"]
    for title in titles + ["cars\nfound", "AP on\ntime"] * live:
        table.add_column(title, justify="right", no_wrap=True)
    for row in summaries:
        table.add_row(
            Text(row.policy) if row.trusted else Text(f"{row.policy} (UNTRUSTED)", "bold red"),
            str(row.jobs),
            figure(row.drop_ratio, ".1%"),
            *map(figure, (row.latency_mean_s, row.latency_p95_s, row.energy_mean_j, row.cost_mean)),
            figure(row.throughput_gcycles_per_s, ".2f"),
            *[str(row.detections), figure(row.on_time_ap, ".1f")] * live,
        )
    return table


def show(run: Run, as_json: bool) -> None:
    info, summaries = run.info, run.summaries
    live, errors = info.backend != "sim", plain_console(stderr=True)
    if as_json:
        print(msgspec.json.format(msgspec.json.encode(summaries)).decode())
    else:
        console = plain_console()
        console.print(f"{info.scenario} on {info.backend}, seed {info.seed}, {info.duration_s:g} s", style="bold")
        console.print(summary_table(summaries, live))
        if live:
            console.print(
                f"Latency is measured, at dilation {info.dilation:g}. Energy is estimated. Frames: {info.dataset}."
            )
        else:
            console.print("Latency is simulated. Energy is estimated.")
        console.print(f"trusted: {str(info.complete and all(row.trusted for row in summaries)).lower()}")
    for row in summaries:
        if row.failed:
            errors.print(f"{row.policy}: {row.failed} jobs failed, and are left out of latency, energy and cost.")
        for reason in row.distrust:
            errors.print(f"UNTRUSTED: {row.policy}: {reason}", style="bold red")
    errors.print(f"Results{'' if info.complete else ' so far'}: {run.path}", soft_wrap=True)
