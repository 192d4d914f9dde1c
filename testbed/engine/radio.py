"""A slice's radio: its access points, who is sending, and its planned faults."""

from bisect import bisect_right
from math import inf

import numpy as np
from msgspec import Struct

from testbed.engine.ledger import Lane
from testbed.scenario.layout import SlicePlan
from testbed.scenario.schema import Fault


class AccessPoint(Struct, eq=False):
    position: complex
    lane: Lane | None
    """The server that stands here."""
    sure_m: float | None = None
    """Within this distance no other access point is nearer."""
    free_s: float = 0.0


class Sender(Struct, gc=False):
    terminal: int
    start_s: float
    end_s: float
    power_w: float
    position: complex
    fading: float


class Outages:
    """A link's rate over time, as a factor that is constant between its planned faults."""

    def __init__(self, faults: list[Fault]) -> None:
        spans = [(f.at_s, f.at_s + (f.for_s or inf), f.factor or 0.0) for f in faults]
        self.edges_s = sorted({0.0, inf, *(edge for span in spans for edge in span[:2])})
        factors = np.ones(len(self.edges_s) - 1)
        for start, end, factor in spans:
            factors[bisect_right(self.edges_s, start) - 1 : bisect_right(self.edges_s, end) - 1] *= factor
        self.factors: list[float] = factors.tolist()

    def carry(self, start_s: float, nominal_s: float) -> tuple[float, float, bool]:
        """When a transfer ends, its time on the air, and whether it got through before a cut that never ends."""
        index = bisect_right(self.edges_s, start_s) - 1
        air_s = 0.0
        while True:
            factor, until = self.factors[index], self.edges_s[index + 1]
            if factor and start_s + nominal_s / factor <= until:
                return start_s + nominal_s / factor, air_s + nominal_s / factor, True
            if until == inf:
                return start_s, air_s, False
            if factor:
                nominal_s -= (until - start_s) * factor
                air_s += until - start_s
            start_s, index = until, index + 1


class Slice:
    """A slice at run time."""

    def __init__(self, index: int, plan: SlicePlan, lanes: dict[str, Lane], faults: list[Fault]) -> None:
        self.index = index
        self.name = plan.name
        self.bandwidth_hz = plan.bandwidth_hz
        self.power_w = plan.power_w
        self.lanes = tuple(lanes.values())
        self.up_lanes = self.lanes
        """Empty while the link is cut."""
        self.points = [AccessPoint(at, lanes[server] if server else None) for at, server in plan.access_points]
        self._positions = np.array([point.position for point in self.points])
        self.attached: dict[int, AccessPoint] = {}
        """The access point of each terminal's last upload."""
        self.senders: list[Sender] = []
        harms = [fault for fault in faults if fault.kind in ("cut", "degrade")]
        self.outages = Outages(harms) if harms else None
        self.rate_factor = 1.0
        self.delay_s = 0.0

    def nearest(self, terminal: int, position: complex) -> AccessPoint:
        point = self.attached.get(terminal)
        if point is not None:
            if point.sure_m is None:
                point.sure_m = float(np.partition(np.abs(self._positions - point.position), 1)[1]) / 2
            if abs(position - point.position) < point.sure_m:
                return point
        return self.points[int(np.abs(self._positions - position).argmin())]
