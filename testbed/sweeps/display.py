"""A sweep in the terminal: its progress, and its means."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from statistics import fmean
from time import monotonic

import msgspec
from msgspec.structs import asdict
from rich import box
from rich.progress import BarColumn, MofNCompleteColumn, TimeRemainingColumn
from rich.progress import Progress as Bar
from rich.table import Table
from rich.text import Text

from testbed.display.summary import figure, plain_console
from testbed.results.summary import Summary
from testbed.sweeps.results import Sweep
from testbed.sweeps.runner import Progress

_LOG_EVERY_S = 5.0
_MOST_ROWS = 100
_COLUMNS = {
    "dropped": ("drop_ratio", ".1%"),
    "latency\nmean s": ("latency_mean_s", ".3f"),
    "energy\nJ": ("energy_mean_j", ".3f"),
    "cost": ("cost_mean", ".3f"),
    "on time\nGcycle/s": ("throughput_gcycles_per_s", ".2f"),
}


@contextmanager
def counting() -> Iterator[Progress]:
    console, printed_s = plain_console(stderr=True), -inf
    columns = (BarColumn(24), MofNCompleteColumn(), "cells", TimeRemainingColumn())
    bar = Bar(*columns, console=console, transient=True, refresh_per_second=2, redirect_stdout=False)
    task = bar.add_task("", total=None)

    def log(done: int, cells: int) -> None:
        nonlocal printed_s
        if monotonic() - printed_s >= _LOG_EVERY_S:
            printed_s = monotonic()
            console.print(f"{done}/{cells} cells")

    if not console.is_terminal:
        yield log
        return
    with bar:
        yield lambda done, cells: bar.update(task, completed=done, total=cells)


def _means(sweep: Sweep) -> Table:
    groups: dict[tuple[str, ...], list[Summary]] = defaultdict(list)
    for cell in sweep.finished:
        groups[*(str(cell.parameters[key]) for key in sweep.parameters), cell.summary.policy].append(cell.summary)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for title in (*sweep.parameters, "policy"):
        table.add_column(Text(title), overflow="fold")
    for title in ("seeds", *_COLUMNS):
        table.add_column(title, justify="right", no_wrap=True)
    for (*values, policy), rows in list(groups.items())[:_MOST_ROWS]:
        untrusted = sum(not row.trusted for row in rows)
        means = []
        for key, spec in _COLUMNS.values():
            known = [value for row in rows if (value := getattr(row, key)) is not None]
            means.append(figure(fmean(known) if known else None, spec))
        label = Text(f"{policy} ({untrusted} UNTRUSTED)", "bold red") if untrusted else Text(policy)
        table.add_row(*map(Text, values), label, str(len(rows)), *means)
    table.caption = f"and {len(groups) - _MOST_ROWS} more rows" if len(groups) > _MOST_ROWS else None
    return table


def show(sweep: Sweep, as_json: bool) -> None:
    info, errors = sweep.info, plain_console(stderr=True)
    if as_json:
        rows = [cell.parameters | asdict(cell.summary) for cell in sweep.finished]
        print(msgspec.json.format(msgspec.json.encode(rows)).decode())
    else:
        console = plain_console()
        console.print(f"{info.name}: {info.scenario} on {info.backend}, means over seeds", style="bold")
        console.print(_means(sweep))
        how = "simulated" if info.latency == "real" else "by the rail paper's formula"
        console.print(f"Latency is {how if info.backend == 'sim' else 'measured'}. Energy is estimated.")
    if failed := sum(cell.summary.failed for cell in sweep.finished):
        errors.print(f"{failed} jobs failed, and are left out of latency, energy and cost.")
    if untrusted := [cell.summary for cell in sweep.finished if not cell.summary.trusted]:
        errors.print(f"UNTRUSTED: {len(untrusted)} cells, first: {'; '.join(untrusted[0].distrust)}", style="bold red")
    errors.print(f"Results: {sweep.path} (`testbed report` draws them, with confidence intervals)", soft_wrap=True)
