"""Compute: the real detector on the scenario's own lanes, alone and with every worker busy."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np

from edge_worker.proto import worker_pb2 as pb
from testbed.backends.live import Flight, LiveBackend
from testbed.backends.trust import Timing
from testbed.fidelity.rig import Probe, Rig, Sample, plain
from testbed.scenario import Scenario
from testbed.scenario.layout import LOCAL, lay_out
from testbed.scenario.schema import repeated
from testbed.seeds import stream

LEAST_CPU_S, MOST_CPU_S = 0.002, 0.4
_ALONE_SIZES = 9
_LONGEST_S = 3.0
"""Of wall time for one probe, which caps the sizes on a terminal's slow CPU."""
_BUSY_S = 30.0
_BUSY_SHARE = 0.7
_GAP_S = 0.06


class _Unpaced(LiveBackend):
    """Replies leave as soon as the work is done, so only the kernel's quota slows it."""

    def fill(self, order: pb.Part, flight: Flight) -> None:
        """No pacing."""


class _Lanes:
    """Each lane's speed, by a probe for it."""

    def __init__(self, rig: Rig, scenario: Scenario) -> None:
        self.rig, self.item_cycles = rig, scenario.item_cycles
        self.item_s = max(model.item_s for model in rig.crew.models.values())
        self.servers = {
            Probe(0, 0, plan.name, server): speed_hz
            for plan in lay_out(scenario, rig.seed).slices.values()
            for server, speed_hz in plan.speeds_hz.items()
        }
        clocks = scenario.terminals.clock_ghz
        clocks = repeated(clocks, scenario.terminals.count) if clocks else []
        self.terminals = {Probe(0, 0, LOCAL, terminal=index): clock * 1e9 for index, clock in enumerate(clocks)}

    def sized(self, lane: Probe, cpu_s: float, at_s: float) -> tuple[Probe, float]:
        """A probe of about this CPU time, and the wall time that it should take."""
        frame_s = self.rig.dilation * self.item_cycles / (self.servers | self.terminals)[lane]
        items = max(1, round(cpu_s / self.item_s))
        if lane in self.terminals:
            items = max(1, min(items, int(_LONGEST_S / frame_s)))
        return lane._replace(arrival_s=at_s / self.rig.dilation, items=items), items * frame_s

    def alone(self, with_terminal: bool) -> Iterator[Probe]:
        """Every size on the slowest server, the fastest and the slowest terminal; the small sizes three times."""
        by_speed = sorted(self.servers, key=self.servers.__getitem__)
        slowest_terminal = sorted(self.terminals, key=self.terminals.__getitem__)[:with_terminal]
        at_s = 0.1
        for lane in [by_speed[0], by_speed[-1], *slowest_terminal]:
            for cpu_s in np.geomspace(LEAST_CPU_S, MOST_CPU_S, _ALONE_SIZES):
                probe, wall_s = self.sized(lane, cpu_s, at_s)
                for _ in range(3 if wall_s < 0.3 else 1):
                    yield probe._replace(arrival_s=at_s / self.rig.dilation)
                    at_s += 1.1 * wall_s + _GAP_S
                if wall_s > 0.7 * _LONGEST_S and lane in self.terminals:
                    break

    def busy(self) -> Iterator[Probe]:
        """Up to eight lanes, each 70% busy with sizes in a random order."""
        rng = stream(self.rig.seed, "fidelity compute")
        for lane in list(self.servers)[:8]:
            at_s = rng.uniform(0.1, 0.6)
            for cpu_s in cycle(rng.permutation(np.geomspace(LEAST_CPU_S, MOST_CPU_S, 14))):
                probe, wall_s = self.sized(lane, cpu_s, at_s)
                if at_s > _BUSY_S:
                    break
                yield probe
                at_s += wall_s / _BUSY_SHARE


def _samples(condition: str, timings: list[Timing]) -> Iterator[Sample]:
    for timing in timings:
        observed_s = timing.observed_s - timing.start_s
        yield Sample("timer", condition, timing.cpu_s, timing.work_cpu_s * timing.stretch, observed_s)
        yield Sample("model", condition, timing.cpu_s, timing.modelled_s, observed_s)


def check_compute(rig: Rig, scenario: Scenario) -> list[Sample]:
    rig.tune(scenario)
    lanes = _Lanes(rig, scenario)
    bare = plain(scenario, radio__upload_s=0.005, radio__access="dedicated")
    samples = list(_samples("alone", rig.probe("compute, alone", bare, list(lanes.alone(with_terminal=True)))))
    # Heavier than any run at this dilation, so it is held to the bounds but not to a run's own self-check.
    samples += _samples("busy", rig.probe("compute, with all workers busy", bare, list(lanes.busy()), judged=False))
    if rig.crew.quotas:
        rig.crew.enforce(scenario, rig.seed, rig.dilation, headroom=False)
        probes = list(lanes.alone(with_terminal=False))
        free_s = 0.0
        for timing in rig.probe("the kernel's quota alone", bare, probes, _Unpaced, judged=False):
            ideal_s = timing.cpu_s / rig.crew.quotas[timing.worker]
            samples.append(
                Sample("quota", "alone", timing.cpu_s, ideal_s, timing.observed_s - max(timing.ready_s, free_s))
            )
            free_s = timing.observed_s
    return samples
