"""The simulator beside SimPy, with records written to disk, and at scale."""

import gc
import tempfile
import time
from collections.abc import Callable
from functools import partial
from statistics import fmean, median
from typing import Any

from simpy_models import MODELS

import testbed
from testbed.world.jobs import generate_jobs
from testbed.world.mobility import movement_of

DURATIONS_S = {"simple": 200, "dsso": 1000, "hsr-hetero": 1200}
ROUNDS = 7


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    gc.collect()  # neither side pays for the other's garbage
    started = time.process_time()
    result = work()
    return time.process_time() - started, result


def ours(scenario: testbed.Scenario, policy: str) -> Any:
    with tempfile.TemporaryDirectory() as out:
        return testbed.run(scenario, policy, backend="sim", out=out).summaries[0]


def beside_simpy(name: str) -> dict[str, Any]:
    """The two take turns, so that the host's moods fall on both."""
    policy, model = MODELS[name]
    scenario = testbed.load_scenario(name, {"duration": DURATIONS_S[name]})
    rounds = [(timed(partial(ours, scenario, policy)), timed(partial(model, scenario, 0))) for _ in range(ROUNDS)]
    (_, summary), (_, records) = rounds[0]
    ends_s = {job: end_s for job, _, end_s, _ in records}
    peer_latency_s = fmean(
        ends_s[job.id] - job.arrival_s for job in generate_jobs(scenario, 0, movement_of(scenario, 0))
    )
    if abs(summary.latency_mean_s / peer_latency_s - 1) > 0.005:
        raise SystemExit(f"{name}: latency {summary.latency_mean_s} against SimPy's {peer_latency_s}")
    our_us, peer_us = (1e6 * median(pair[side][0] for pair in rounds) / len(records) for side in (0, 1))
    what = f"A simulated task of {name} under {policy}, beside SimPy"
    return {"what": what, "ours": our_us, "peer": peer_us, "unit": "us", "ratio": peer_us / our_us, "target": 2.0}


def at_scale() -> dict[str, Any]:
    """The same K and the same load on each server, on a system 100 times the size."""

    def task_us(servers: int, duration_s: float) -> float:
        settings = {"servers": servers, "terminals.count": 10 * servers, "jobs.passengers": 1, "duration": duration_s}
        cpu_s, summary = timed(partial(ours, testbed.load_scenario("hsr", settings), "water-filling"))
        return 1e6 * cpu_s / summary.jobs

    large, small = task_us(1000, 5), task_us(10, 500)
    what = "A task with 1,000 servers and 10,000 terminals, beside one with 10 and 100"
    return {"what": what, "ours": large, "peer": small, "unit": "us", "ratio": small / large, "target": 0.5}


def measure() -> list[dict[str, Any]]:
    return [*map(beside_simpy, MODELS), at_scale()]
