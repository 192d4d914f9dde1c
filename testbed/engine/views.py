"""What a policy sees. It all comes from the ledger, so it is the same on every backend."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from testbed.engine.ledger import Lane

if TYPE_CHECKING:
    from testbed.engine.options import Pricer, Route
    from testbed.engine.state import Task


class Option(Struct, frozen=True, eq=False, gc=False):
    """One place where a task could run, with estimates for running it whole on the earliest-finishing server."""

    name: str
    """Either "local" or a slice's name."""
    local: bool
    latency_s: float
    """From now to the result: radio_wait_s + upload_s + queue_s + compute_s + return_s."""
    energy_j: float
    cost: float
    meets_deadline: bool
    """The task's own deadline."""
    radio_wait_s: float
    upload_s: float
    queue_s: float
    compute_s: float
    return_s: float
    power_w: float
    """Transmit power; 0 when local."""
    frequency_hz: float
    """The terminal's clock; 0 when offloaded."""
    server: Lane
    """The earliest-finishing candidate."""
    servers: Sequence[Lane]
    """The candidates that a split would be offered."""
    slice_power_w: float
    gain_per_w: float
    """Signal over noise and interference, for each watt sent; 0 when local."""
    route: Route
    air_s: float
    """The engine's handle, and the upload's time on an unharmed link; not for policies."""

    @property
    def wait_s(self) -> float:
        """Waiting for the radio and for a server."""
        return self.radio_wait_s + self.queue_s

    def at(self, *, power_w: float | None = None, frequency_hz: float | None = None) -> Option:
        """The same option at another transmit power (if offloaded) or CPU frequency (if local)."""
        setting = frequency_hz if self.local else power_w
        return self if setting is None else self.route.pricer.reprice(self.route, float(setting))

    def __repr__(self) -> str:
        return f"Option({self.name}, latency_s={self.latency_s:.4g}, energy_j={self.energy_j:.4g})"


class View(Struct, frozen=True, eq=False, gc=False):
    """The task that a decision is about. Times are emulated seconds. What a policy does not read costs nothing."""

    _task: Task
    _pricer: Pricer
    now_s: float

    @property
    def id(self) -> int:
        """Also the `id` of the task's record, which carries the decision's outcome."""
        return self._task.id

    @property
    def job(self) -> int:
        return self._task.job.id

    @property
    def terminal(self) -> int:
        """Counted from 0."""
        return self._task.job.terminal

    @property
    def name(self) -> str:
        return self._task.stage.name

    @property
    def bits(self) -> float:
        return self._task.items * self._pricer.item_bits

    @property
    def cycles(self) -> float:
        return self._task.items * self._pricer.item_cycles

    @property
    def items(self) -> float:
        """Frames. Splits round to whole ones, unless sizes are continuous."""
        return self._task.items

    @property
    def time_left_s(self) -> float:
        """To the task's own deadline."""
        return self._task.due_s - self.now_s

    @property
    def job_time_left_s(self) -> float:
        job = self._task.job
        return job.arrival_s + job.deadline_s - self.now_s

    @property
    def later_share(self) -> float:
        """The part of the job's size that comes after this task."""
        return self._task.stage.later_share

    @property
    def share(self) -> float:
        """This task's part of the job's size."""
        return self._task.stage.share

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name} of job {self.job}, now_s={self.now_s:.4g}, items={self.items:g})"


class TaskView(View, frozen=True, eq=False, gc=False):
    """Asks for a placement: answer with one of `options`."""

    local_only: bool
    options: Sequence[Option]
    """Local first if the terminal has a CPU, then each slice that is up."""


class SplitView(View, frozen=True, eq=False, gc=False):
    """Asks for a split: answer with one ratio for each of `servers`, or with one server for the whole task."""

    servers: Sequence[Lane]
    """The candidates. All are up."""
    nearest: Lane | None
    """The server at the terminal's base station, if there is one and it is up. It is a valid answer even
    when it is not a candidate."""
    slice: str
    slice_power_w: float
    transfer_s: float
    """From now until the input has crossed the radio."""
    backhaul_s: float
    """Added to transfer_s for every server but the nearest."""

    @property
    def speeds_hz(self) -> list[float]:
        return [lane.speed_hz for lane in self.servers]

    @property
    def waits_s(self) -> list[float]:
        """For each candidate, from the end of the upload until it could start."""
        arrival, hop, nearest = self.now_s + self.transfer_s, self.backhaul_s, self.nearest
        return [
            wait if (wait := lane.free_s - arrival) > (least := 0.0 if lane is nearest else hop) else least
            for lane in self.servers
        ]
