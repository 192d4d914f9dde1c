"""What a policy sees. It all comes from the ledger, so it is the same on every backend."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from testbed.engine.ledger import Lane

if TYPE_CHECKING:
    from testbed.engine.options import Route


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
    """The engine's handle; not for policies."""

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
    """The task that a decision is about. Times are emulated seconds."""

    id: int
    """Also the `id` of the task's record, which carries the decision's outcome."""
    job: int
    terminal: int
    """Counted from 0."""
    name: str
    now_s: float
    bits: float
    cycles: float
    items: float
    """Frames. Splits round to whole ones, unless sizes are continuous."""
    time_left_s: float
    """To the task's own deadline."""
    job_time_left_s: float
    later_share: float
    """The part of the job's size that comes after this task."""
    share: float
    """This task's part of the job's size."""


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
        return [max(lane.free_s - arrival, 0.0 if lane is nearest else hop) for lane in self.servers]
