"""The progress bar, with each server's queue and each slice's load in a live run."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from time import monotonic

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from testbed.display.summary import plain_console
from testbed.recording import Progress, Watcher

_ROWS = 12
_LOG_EVERY_S = 5.0


def _line(progress: Progress) -> str:
    phase = "draining" if progress.now_s > progress.duration_s else f"{progress.now_s:.1f}/{progress.duration_s:g} s"
    dilation = f", dilation {progress.dilation:g}" if progress.lanes else ""
    return f"{progress.policy}: {phase}, {progress.on_time}/{progress.jobs} jobs on time{dilation}"


def queues(progress: Progress) -> Table:
    """Each slice's totals, and the longest queues where there are too many lanes to show."""
    by_slice = defaultdict(list)
    for lane in progress.lanes:
        by_slice[lane[0]].append(lane)
    longest = sorted(progress.lanes, key=lambda lane: (lane[4], -lane[2]))[:_ROWS]
    scale_s = max([0.25, *(lane[2] for lane in longest)])
    table = Table.grid(padding=(0, 2))
    for name, lanes in by_slice.items():
        if not (shown := [lane for lane in lanes if lane in longest]):
            continue
        busy = sum(lane[3] > 0 for lane in lanes)
        table.add_row(Text(name, "bold"), f"{busy}/{len(lanes)} servers busy", f"{sum(q[3] for q in lanes)} tasks")
        for _, server, wait_s, outstanding, up in shown:
            bar = ProgressBar(scale_s, wait_s, 24, finished_style="bar.complete") if up else Text("down", "red")
            table.add_row(f"  {server}", bar, f"{outstanding} tasks, {wait_s * 1000:.0f} ms queued")
    return table


class _Screen(Watcher):
    """Keeps the latest news; the display's own thread draws it."""

    def __init__(self) -> None:
        self.news: str | Progress = ""

    def status(self, message: str) -> None:
        self.news = message

    def progress(self, progress: Progress) -> None:
        self.news = progress

    def draw(self) -> RenderableType:
        news = self.news
        if isinstance(news, str):
            return Text(news)
        head = Table.grid(padding=(0, 1))
        head.add_row(ProgressBar(news.duration_s, news.now_s, 24), _line(news))
        return Group(head, queues(news))


class _Log(Watcher):
    """A line now and then, for a pipe or a pod's log."""

    def __init__(self, console: Console) -> None:
        self.console = console
        self.printed_s = monotonic()

    def status(self, message: str) -> None:
        self.console.print(message)
        self.printed_s = -inf

    def progress(self, progress: Progress) -> None:
        if monotonic() - self.printed_s >= _LOG_EVERY_S:
            self.printed_s = monotonic()
            self.console.print(_line(progress))


@contextmanager
def watching() -> Iterator[Watcher]:
    console = plain_console(stderr=True)
    if not console.is_terminal:
        yield _Log(console)
        return
    screen = _Screen()
    with Live(console=console, get_renderable=screen.draw, refresh_per_second=3, transient=True, redirect_stdout=False):
        yield screen
