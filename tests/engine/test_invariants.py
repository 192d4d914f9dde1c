"""What holds for any scenario, policy and schedule of faults."""

from collections import defaultdict
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from engine_runs import play
from testbed import load_scenario
from testbed.results.records import BREAKDOWN
from testbed.scenario.layout import lay_out
from testbed.world.jobs import generate_jobs
from testbed.world.mobility import movement_of

ROUNDING_S = 1e-7
POLICIES = ["myopic", "minco+uniform", "random+random-split", "water-filling", "djrom+round-robin", "no-partition"]


@st.composite
def faults(draw, servers, slices):
    kind = draw(st.sampled_from(["crash", "crash", "slow", "hang", "cut", "degrade", "delay", "resize"]))
    on_server = kind in ("crash", "slow", "hang")
    target = f"es-{draw(st.integers(1, servers))}" if on_server else f"slice-{draw(st.integers(1, slices))}"
    fault = {"kind": kind, "target": target, "at_s": draw(st.integers(0, 50)) / 10}
    fault["for_s"] = draw(st.sampled_from([0.1, 0.5, 2, None]))
    if kind in ("slow", "degrade", "resize"):
        fault["factor"] = draw(st.sampled_from([0.1, 0.5, 1]))
    if kind == "delay":
        fault["delay_s"] = 0.05
    return fault


@st.composite
def scenarios(draw):
    servers, slices, count = draw(st.integers(1, 6)), draw(st.integers(1, 3)), draw(st.integers(1, 5))
    tasks = [
        {
            "name": f"t{index}",
            "share": 1 / count,
            "after": [f"t{before}" for before in range(index) if draw(st.booleans())],
            "local_only": draw(st.integers(0, 4)) == 0,
        }
        for index in range(count)
    ]
    choices = {
        "slicing": ["cut", "shared"],
        "load": [0.5, 2, 6],
        "vcpu": [2, 28],
        "candidates": [None, 1, 2],
        "on_failure": ["reroute", "retry", "drop"],
        "work.continuous": [False, True],
        "radio.access": ["exclusive", "shared", "dedicated"],
        "radio.access_points": [1, 3],
        "radio.backhaul_s": [0, 0.02],
        "radio.handover_s": [0, 0.05],
        "mobility.model": ["scattered", "driving", "ring"],
        "mobility.away_s": [None, 20],
        "background": [None, {"start_probability": 0.3}],
        "limits.lane_tasks": [10_000, 3],
        "limits.drain_s": [None, 0.5],
    }
    chosen = {key: draw(st.sampled_from(values)) for key, values in choices.items()}
    schedule = draw(st.lists(faults(servers, slices), max_size=6))
    shape = {"duration": 5, "servers": servers, "slices": slices, "jobs.tasks": tasks, "faults": schedule}
    return load_scenario("dsso", shape | chosen)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(scenarios(), st.sampled_from(POLICIES), st.integers(0, 99))
def test_every_job_ends_once_and_dependencies_capacities_and_the_breakdown_hold(scenario, policy, seed):
    records = play(scenario, policy, seed)

    arrived = [job.id for job in generate_jobs(scenario, seed, movement_of(scenario, seed))]
    assert sorted(job.job for job in records.jobs) == arrived
    tasks = {(task.job, task.task): task for task in records.tasks}
    assert len(tasks) == len(records.tasks)

    for record in [*records.tasks, *(job for job in records.jobs if job.outcome != "failed")]:
        steps = [getattr(record, name) for name in BREAKDOWN]
        assert min(steps) >= -ROUNDING_S
        assert sum(steps) == approx(record.latency_s, abs=ROUNDING_S)

    for job in records.jobs:
        own = [tasks[job.job, node.name] for node in scenario.jobs.tasks if (job.job, node.name) in tasks]
        assert job.end_s <= scenario.duration_s + scenario.drain_s
        assert job.energy_j == approx(sum(task.energy_j for task in own))
        assert (job.outcome == "failed") == any(task.outcome == "failed" for task in own) == bool(job.reason)
        assert job.outcome == "failed" or len(own) == len(scenario.jobs.tasks)
    for node in scenario.jobs.tasks:
        for task in (task for task in records.tasks if task.task == node.name):
            assert task.placement in ("local", "") or not node.local_only
            for before in (tasks[task.job, name] for name in node.after):
                assert before.outcome != "failed"
                assert before.ready_s + before.latency_s <= task.ready_s + ROUNDING_S

    plans, busy = lay_out(scenario, seed).slices, defaultdict(list)
    for task in records.tasks:
        parts = zip(task.servers, task.executed_split, task.part_starts_s, task.part_ends_s, strict=True)
        for server, ratio, start_s, end_s in (part for part in parts if part[3] is not None):
            speed_hz = task.frequency_hz or plans[task.placement].speeds_hz[server]
            assert end_s - start_s >= ratio * task.cycles / speed_hz - ROUNDING_S
            busy[task.placement, server].append((start_s, end_s))
    for (_, server), spans in busy.items():
        assert all(earlier[1] <= later[0] + ROUNDING_S for earlier, later in pairwise(sorted(spans)))
        for crash in (fault for fault in scenario.faults if (fault.kind, fault.target) == ("crash", server)):
            back_s = crash.at_s + (crash.for_s or 1e9)
            assert all(end_s <= crash.at_s or start_s >= back_s - ROUNDING_S for start_s, end_s in spans)
