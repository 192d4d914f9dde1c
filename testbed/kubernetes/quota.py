"""The CPU limits of workers."""

from math import ceil

from testbed.scenario.layout import TERMINALS_WORKER, lay_out
from testbed.scenario.schema import Scenario, repeated

HEADROOM = 0.25
ALLOWANCE_CORES = 0.4
"""For gRPC, probes and, most of all, bursts. A short part runs at full speed and then waits, and a worker that
uses up a period's quota is frozen whole, with the replies that its other lanes have due."""
LEAST_MILLICORES = 10
"""The kernel's least quota: 1 ms in each period of 100 ms."""
FRAME_MS = 4.0
"""CPU time for one frame, assumed until calibration has measured it."""


def millicores(share: float, headroom: bool = True) -> int:
    if not headroom:
        return max(LEAST_MILLICORES, round(1000 * share))
    return ceil(1000 * (share * (1 + HEADROOM) + ALLOWANCE_CORES))


def requested_millicores(workers: int) -> int:
    """For each. Half a core in all fits a small node, and still has weight against a busy neighbour."""
    return max(LEAST_MILLICORES, min(100, 500 // workers))


def starting_millicores(
    scenario: Scenario, dilation: float | None = None, frame_ms: float = FRAME_MS
) -> dict[str, int]:
    """By worker. Without a dilation they are those for 1, which are enough for any."""
    speeds_hz = {name: server.vcpu * server.clock_hz for name, server in lay_out(scenario).servers.items()}
    if scenario.servers.shuffle:  # the seed decides which is the fastest
        speeds_hz = dict.fromkeys(speeds_hz, max(speeds_hz.values()))
    if clocks := scenario.terminals.clock_ghz:
        speeds_hz[TERMINALS_WORKER] = 1e9 * sum(repeated(clocks, scenario.terminals.count))
    cores_per_hz = frame_ms / 1000 / scenario.item_cycles / (dilation or 1)
    return {name: millicores(speed_hz * cores_per_hz) for name, speed_hz in speeds_hz.items()}
