"""One record for each task, job and fault. Times are emulated seconds, except cpu_s; energy is an estimate."""

from collections.abc import Sequence

from msgspec import Struct

BREAKDOWN = ("retry_s", "radio_wait_s", "upload_s", "queue_s", "compute_s", "return_s")
"""These add up to latency_s, for a task and for a finished job."""


class TaskRecord(Struct, gc=False):
    policy: str
    id: int
    """The id that the policy saw when it decided."""
    job: int
    task: str
    terminal: int
    items: float
    cycles: float
    ready_s: float
    due_s: float
    placement: str
    """Either "local", a slice, or empty if the task failed before it was placed."""
    power_w: float
    frequency_hz: float
    servers: Sequence[str]
    requested_split: Sequence[float]
    executed_split: Sequence[float]
    part_starts_s: Sequence[float | None]
    part_ends_s: Sequence[float | None]
    retry_s: float
    """Lost before the last attempt began."""
    radio_wait_s: float
    upload_s: float
    queue_s: float
    """With compute_s, of the part that finished last."""
    compute_s: float
    return_s: float
    latency_s: float
    energy_j: float
    cpu_s: float
    """Host CPU seconds that the workers measured."""
    decision_s: float
    """Live: from ready to dispatched, the policy's own time included."""
    lateness_s: float
    """Live: how much later than ideal emulation the task ended."""
    detections: int
    attempts: int
    outcome: str
    """on_time or late against the task's own deadline, or failed."""
    reason: str


class JobRecord(Struct, gc=False):
    policy: str
    job: int
    terminal: int
    arrival_s: float
    end_s: float
    deadline_s: float
    """Counted from the arrival."""
    items: float
    cycles: float
    retry_s: float
    """This and the next five are summed along the job's critical path."""
    radio_wait_s: float
    upload_s: float
    queue_s: float
    compute_s: float
    return_s: float
    latency_s: float | None
    """None for a failed job."""
    energy_j: float
    cost: float | None
    lateness_s: float
    detections: int
    outcome: str
    """on_time, late or failed."""
    reason: str


class FaultRecord(Struct, gc=False):
    time_s: float
    kind: str
    """A scenario's fault kind. Unplanned: lost, frozen, cluster, or restarting (past a crash's planned end)."""
    target: str
    begins: bool
    """False for its end."""
    planned: bool
    policy: str = ""
