"""When a lane's work is due, at a speed that can change while it runs."""

from collections import deque
from math import inf

from edge_worker.proto.worker_pb2 import Part, Reply

_YARDSTICK_WEIGHT = 0.8
"""So short a piece of work has noise of its own, and a frame's CPU time follows about this power of it."""
_SPREAD = 0.8


def steady_cpu_s(reply: Reply, yardstick_s: float) -> float:
    """The work's CPU time, had the host been at the speed at which the yardstick takes `yardstick_s`."""
    if not (yardstick_s and reply.yardstick_s):
        return reply.cpu_s
    return float(reply.cpu_s * (yardstick_s / reply.yardstick_s) ** _YARDSTICK_WEIGHT)


def owed_s(part: Part, reply: Reply) -> float:
    """How long the part holds a lane that is at its nominal speed."""
    return part.fixed_s + part.stretch * max(0.0, steady_cpu_s(reply, part.yardstick_s) - part.harness_cpu_s)


def resume_s(part: Part, so_far: Reply, frames: int) -> float:
    """Nominal time from a part's start to its next frame: somewhat before a server of that speed would get to it.

    Long parts that ran flat out would keep short ones from the cores, and use up a pod's quota in bursts.
    """
    return _SPREAD * (owed_s(part, so_far) - part.fixed_s * (1 - len(so_far.detections) / frames))


class Pace:
    """A lane's speed over time, as a factor of its nominal one."""

    def __init__(self) -> None:
        self.changes: deque[tuple[float, float]] = deque([(-inf, 1.0)])

    def change(self, at_s: float, factor: float) -> None:
        self.changes.append((max(at_s, self.changes[-1][0]), factor))

    def due_s(self, start_s: float, nominal_s: float) -> float:
        """When work that starts at `start_s` is done; infinite while the lane hangs. Starts never go back."""
        changes = self.changes
        while len(changes) > 1 and changes[1][0] <= start_s:
            changes.popleft()
        factor = changes[0][1]
        for at_s, following in changes:
            if at_s > start_s:
                if factor and start_s + nominal_s / factor <= at_s:
                    break
                nominal_s -= (at_s - start_s) * factor
                start_s, factor = at_s, following
        return start_s + nominal_s / factor if factor else inf


class SenderClock:
    """Maps the sender's clock to ours by the quickest recent transit, so that a slow message is not a late start."""

    def __init__(self) -> None:
        self._offsets: deque[float] = deque(maxlen=24)

    def local_s(self, sent_s: float, received_s: float, queued_s: float = 0.0) -> float:
        self._offsets.append(received_s - sent_s - queued_s)
        return sent_s + min(self._offsets)
