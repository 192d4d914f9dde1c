"""The simulator says what each fault means. A loaded host only ever makes a live run slower."""

import psutil
import pytest

import testbed

ONE_TASK = {"jobs.tasks": [{"name": "all", "share": 1}], "work.pacing": "modelled", "slices": 1}


def both(small, policy, **settings):
    options = {"settings": ONE_TASK | settings, "dilation": 1}
    return [testbed.run(small, policy, backend=backend, **options) for backend in ("local", "sim")]


def test_each_kind_of_fault_costs_a_live_job_what_it_costs_a_simulated_one(small):
    kinds = [
        {"kind": "slow", "target": "es-1", "factor": 0.1},
        {"kind": "hang", "target": "es-2"},
        {"kind": "resize", "target": "slice-1", "factor": 0.1},
        {"kind": "cut", "target": "slice-1"},
        {"kind": "degrade", "target": "slice-1", "factor": 0.05},
        {"kind": "delay", "target": "slice-1", "delay_s": 0.2},
    ]
    faults = [kind | {"at_s": index + 0.001, "for_s": 0.5} for index, kind in enumerate(kinds)]
    steady = {"jobs.arrivals": "slotted", "jobs.slot_s": 1, "jobs.passengers": 20, "jobs.size_mbit": [0.2, 0.4]}
    steady |= {"terminals.count": 1, "duration_s": 6}
    faults[-1]["at_s"] = 4.999
    live, sim = both(small, "uniform", faults=faults, **steady)
    calm = testbed.run(small, "uniform", backend="sim", settings=ONE_TASK | steady)
    observed, expected, unharmed = (run.jobs.set_index("job").latency_s.sort_index() for run in (live, sim, calm))
    assert (expected > unharmed + 0.1).all()
    assert (observed > expected - 0.05).all()
    assert live.faults.query("planned and begins").values.tolist() == sim.faults.query("begins").values.tolist()


@pytest.mark.parametrize(
    ("choice", "outcome", "servers"),
    [("reroute", "", ["es-2"]), ("retry", "", ["es-1", "es-2"]), ("drop", "server_crash", ["es-1", "es-2"])],
)
def test_a_task_on_a_crashed_server_is_handled_as_stated(small, choice, outcome, servers):
    crash = [{"kind": "crash", "target": "es-1", "at_s": 0.01, "for_s": 0.5}]
    one_job = {"jobs.arrivals": "slotted", "jobs.passengers": 20, "jobs.size_mbit": [0.2, 0.4], "terminals.count": 1}
    for run in both(small, "uniform", faults=crash, on_failure=choice, duration_s=0.1, **one_job):
        (task,) = run.tasks.itertuples()
        assert (task.reason, sorted(task.servers), task.attempts) == (outcome, servers, 1 + (choice != "drop"))
        assert (task.retry_s >= 0.51) == (choice == "retry")


def test_a_crash_really_kills_and_the_next_policy_has_its_server_back(small):
    lives = []

    class Noting(testbed.Split):
        def split(self, task):
            for child in psutil.Process().children(recursive=True):
                try:
                    lives.extend([child.pid] * (child.name() == "edge:es-1"))
                except psutil.NoSuchProcess:
                    continue
            return min(task.servers, key=lambda lane: lane.name)

    for_good = [{"kind": "crash", "target": "es-1", "at_s": 1}]
    run = both(small, {"first": Noting, "second": Noting}, faults=for_good, duration_s=2)[0]
    assert len(set(lives)) >= 2
    for _, tasks in run.tasks.groupby("policy"):
        used = tasks.servers.map(tuple)
        assert ("es-1",) in set(used) or tasks.attempts.max() > 1
        assert set(used[tasks.ready_s > 1]) == {("es-2",)}
    assert list(run.summary.complete) == [True, True]
