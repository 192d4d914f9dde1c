"""Queueing: live waits against Lindley's recursion, and the simulator against Pollaczek-Khinchine."""

from itertools import pairwise
from statistics import fmean

from testbed.engine.core import Engine
from testbed.fidelity.rig import Probe, Rig, Sample, plain
from testbed.scenario import Scenario, load_scenario
from testbed.scenario.layout import lay_out
from testbed.seeds import stream

_UPLOAD_S = 0.005
_WALL_S = 15.0
_LOAD = 0.8
_MOST_ITEMS = 12
_SIMULATED_JOBS = 300_000


def check_waits(rig: Rig, scenario: Scenario) -> list[Sample]:
    """One lane at 80% load. A live wait is the observed time in the lane, less the modelled service."""
    rig.tune(scenario)
    plan = next(iter(lay_out(scenario, rig.seed).slices.values()))
    server, speed_hz = next(iter(plan.speeds_hz.items()))
    item_s = scenario.item_cycles / speed_hz
    rng = stream(rig.seed, "fidelity waits")
    probes = [Probe(0.05, 1, plan.name, server)]
    while probes[-1].arrival_s < _WALL_S / rig.dilation:
        gap_s = rng.exponential((1 + _MOST_ITEMS) / 2 * item_s / _LOAD)
        probes.append(Probe(probes[-1].arrival_s + gap_s, int(rng.integers(_MOST_ITEMS)) + 1, plan.name, server))
    waits_s = [0.0]
    for earlier, later in pairwise(probes):
        waits_s.append(max(0.0, waits_s[-1] + earlier.items * item_s - (later.arrival_s - earlier.arrival_s)))

    bare = plain(scenario, radio__upload_s=_UPLOAD_S, radio__access="dedicated", work__pacing="modelled")
    samples = []
    for timing in rig.probe("queueing", bare, probes):
        probe = probes[timing.task]
        unqueued_s = (probe.arrival_s + _UPLOAD_S + probe.items * item_s) * rig.dilation
        ideal_s = waits_s[timing.task] * rig.dilation
        samples.append(Sample("wait", "one lane", timing.task, ideal_s, timing.observed_s - unqueued_s))
    return samples


def check_simulated_wait(seed: int) -> dict[str, float]:
    """M/G/1 at 70% load, with service uniform between 0.05 and 0.15 s."""
    rate_per_s, least_s, most_s = 7.0, 0.05, 0.15
    queue = {
        "duration_s": _SIMULATED_JOBS / rate_per_s,
        "servers": {"count": 1, "clock_ghz": 1},
        "radio.access": "dedicated",
        "jobs.rate_per_s": rate_per_s,
        "jobs.size_mbit": [least_s, most_s],
        "jobs.size_distribution": "uniform",
    }
    waits_s: list[float] = []
    scenario = load_scenario("simple", queue)
    engine = Engine(scenario, seed, placing=False, splitting=False, on_task=lambda task: waits_s.append(task.queue_s))
    next(engine.decisions(), None)  # with nothing to decide, this runs to the end
    second_moment = (least_s**2 + least_s * most_s + most_s**2) / 3
    formula_s = rate_per_s * second_moment / (2 * (1 - rate_per_s * (least_s + most_s) / 2))
    return {"formula_s": formula_s, "simulated_s": fmean(waits_s), "error": abs(fmean(waits_s) / formula_s - 1)}
