"""One job of one second on es-1, uploaded in 0.1 s, under each planned fault."""

import pytest
from pytest import approx

from engine_runs import job, play, small
from testbed import Split


def outcome(fault, **settings):
    (record,) = play(small(faults=[fault], **settings), "least-loaded", jobs=[job(0, 0)]).jobs
    return record


@pytest.mark.parametrize(
    ("fault", "latency_s"),
    [
        ({"kind": "slow", "target": "es-1", "at_s": 0.6, "factor": 0.5}, 1.6),
        ({"kind": "slow", "target": "es-1", "at_s": 0.6, "for_s": 0.4, "factor": 0.5}, 1.3),
        ({"kind": "hang", "target": "es-1", "at_s": 0.6, "for_s": 2}, 3.1),
        ({"kind": "resize", "target": "slice-1", "at_s": 0.6, "factor": 2}, 0.85),
        ({"kind": "cut", "target": "slice-1", "at_s": 0.05, "for_s": 1}, 2.1),
        ({"kind": "degrade", "target": "slice-1", "at_s": 0.05, "factor": 0.25}, 1.25),
        ({"kind": "delay", "target": "slice-1", "at_s": 0, "delay_s": 0.2}, 1.5),
    ],
)
def test_a_fault_delays_the_job_by_what_it_takes_away(fault, latency_s):
    assert outcome(fault).latency_s == approx(latency_s)


CRASH = {"kind": "crash", "target": "es-1", "at_s": 0.6, "for_s": 2}


def test_reroute_starts_again_elsewhere_at_once_and_pays_for_the_lost_work():
    record = outcome(CRASH, on_failure="reroute")
    assert (record.latency_s, record.retry_s) == approx((1.7, 0.6))
    assert record.energy_j == approx(2 * 0.1 * 0.2 + 2 * (0.5 + 1))


def test_retry_waits_for_the_same_server():
    assert outcome(CRASH, on_failure="retry").latency_s == approx(3.7)


def test_drop_fails_the_job_with_the_reason():
    record = outcome(CRASH, on_failure="drop")
    assert (record.outcome, record.reason) == ("failed", "server_crash")


def test_a_link_that_never_comes_back_fails_the_job_in_bounded_time():
    cut = {"kind": "cut", "target": "slice-1", "at_s": 0.05}
    assert outcome(cut, on_failure="drop").reason == "link_cut"
    assert outcome(cut).reason == "drain_timeout"


def test_a_policy_is_not_offered_a_server_that_is_down():
    offered = []

    class Notes(Split):
        def split(self, task):
            offered.append([server.name for server in task.servers])
            return task.servers[0]

    play(small(faults=[CRASH]), Notes(), jobs=[job(0, 1), job(1, 3)])
    assert offered == [["es-2"], ["es-1", "es-2"]]
