"""The simulator against SimPy, queueing theory and an independent model's tables."""

from statistics import fmean

import pytest
from pytest import approx
from simpy_models import MODELS

import testbed
from engine_runs import play
from testbed import load_scenario
from testbed.simulate import simulate
from testbed.world.jobs import generate_jobs


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("simple", {"duration": 30}),
        ("dsso", {"duration": 100, "load": 2}),
        # Unequal clocks, so that no two servers tie for a split's last frame.
        ("hsr-hetero", {"servers.clock_ghz": [4.1, 6.2, 8.3, 9.7, 10.1, 10.9, 11.3, 12.7, 14.2, 16.3]}),
    ],
)
def test_the_simulator_equals_a_simpy_model_task_by_task(name, settings):
    scenario, (policy, model) = load_scenario(name, settings), MODELS[name]
    expected = sorted(model(scenario, 3))
    tasks = sorted(play(scenario, policy, 3).tasks, key=lambda task: task.id)
    assert len(tasks) > 500
    assert [(task.job, task.task) for task in tasks] == [row[:2] for row in expected]
    assert [task.ready_s + task.latency_s for task in tasks] == approx([row[2] for row in expected], abs=1e-7)
    assert [task.energy_j for task in tasks] == approx([row[3] for row in expected])


@pytest.mark.parametrize(
    ("policy", "latency_s", "energy_j", "dropped", "cost"),
    [
        ("local", 0.930, 0.564, 0.351, 0.765),
        ("minco", 0.418, 0.691, 0.012, 0.541),
        ("djrom", 0.960, 0.379, 0.190, 0.698),
        ("myopic", 0.502, 0.480, 0.023, 0.492),
    ],
)
def test_placement_baselines_match_an_independent_model(policy, latency_s, energy_j, dropped, cost):
    summary = simulate(load_scenario("dsso", {"duration": 1500, "work.continuous": True}), policy)
    assert (summary.latency_mean_s, summary.energy_mean_j, summary.cost_mean) == approx(
        (latency_s, energy_j, cost), rel=0.03
    )
    assert summary.drop_ratio == approx(dropped, abs=0.02)


@pytest.mark.parametrize(
    ("name", "passengers", "policy", "latency_s"),
    [
        ("hsr", 20, "random-split", 0.49),
        ("hsr", 30, "uniform", 0.52),
        ("hsr", 40, "proportional", 1.54),
        ("hsr", 30, "water-filling", 0.36),
        ("hsr", 50, "water-filling", 8.6),
        ("hsr-hetero", 30, "water-filling", 0.52),
    ],
)
def test_split_baselines_match_an_independent_model(name, passengers, policy, latency_s):
    scenario = load_scenario(name, {"jobs.passengers": passengers, "work.continuous": True})
    assert fmean(simulate(scenario, policy, seed).latency_mean_s for seed in range(12)) == approx(latency_s, rel=0.07)


def test_the_same_seed_writes_the_same_bytes_and_another_does_not(tmp_path):
    def written(name, seed):
        run = testbed.run("hsr-hetero", "random-split", backend="sim", seed=seed, duration=10, out=tmp_path / name)
        return [(run.path / f"{table}.jsonl").read_bytes() for table in ("jobs", "tasks")]

    assert written("a", 1) == written("b", 1) != written("c", 2)


def test_jobs_depend_on_neither_the_policy_nor_the_servers_nor_the_duration():
    def jobs(policy, **settings):
        records = play(load_scenario("dsso", settings), policy).jobs
        return sorted((job.job, job.arrival_s, job.terminal, job.items, job.deadline_s) for job in records)

    first = jobs("local")
    assert first == jobs("random+random-split", slices=3, vcpu=8) == jobs("myopic", duration=300)[: len(first)]


def test_saturating_one_slice_leaves_the_other_slices_latency_unchanged():
    pinned = {"terminal-1": "slice-1", "terminal-2": "slice-2"}
    scenario = load_scenario(
        "dsso-shared", {"terminals.count": 2, "terminals.pinned": pinned, "jobs.rate_per_s": [1, 20]}
    )

    def latencies(senders):
        jobs = [job for job in generate_jobs(scenario, 0, None) if job.terminal < senders]
        records = play(scenario, "water-filling", jobs=jobs).jobs
        return [[job.latency_s for job in records if job.terminal == terminal] for terminal in (0, 1)]

    neighbour, overloaded = latencies(2)
    assert fmean(overloaded) > 10
    assert neighbour == latencies(1)[0] != []


def test_terminals_are_present_for_their_share_of_the_time():
    settings = {"terminals.count": 200, "mobility.stay_s": 10, "mobility.away_s": 30, "duration": 40}
    assert simulate(load_scenario("hsr", settings | {"load": 0.2}), "uniform").jobs == approx(200 * 80 / 4, rel=0.15)
