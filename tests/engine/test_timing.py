"""Single jobs whose latency and energy are worked out by hand."""

from math import log2, log10

from pytest import approx

from engine_runs import job, play, small
from testbed import Split


class Fixed(Split):
    def __init__(self, *ratios):
        self.ratios = list(ratios)

    def split(self, task):
        return self.ratios.pop(0)


def gain(distance_m):
    return 10 ** (-(128.1 + 37.6 * log10(distance_m / 1000)) / 10)


def airtime_s(distance_m, interference_w=0.0):
    return 1e6 / (20e6 * log2(1 + 0.2 * gain(distance_m) / (10**-11.5 + interference_w)))


def test_an_offloaded_task_costs_what_the_worked_example_says():
    scenario = small(
        servers={"count": 1, "clock_ghz": 0.25 * 32.97},
        radio__upload_s=0.12,
        jobs__cycles_per_bit=40,
        jobs__result_share=0.05,
    )
    (task,) = play(scenario, "least-loaded", jobs=[job(0, 0, 9.6)]).tasks
    assert (task.upload_s, task.compute_s, task.return_s) == approx((0.12, 0.04658780709736124, 0.006))
    assert task.energy_j == approx(0.12917561419472248)


def test_a_split_task_ends_with_its_slowest_part_and_uploads_while_it_queues():
    scenario = small(servers={"count": 3, "clock_ghz": 10}, radio={"upload_s": 0.0105, "access": "dedicated"})
    queues_then_task = [job(0, 0, 8.0), job(1, 0.0105, 11.55)]
    task = play(scenario, Fixed([0.25, 0, 0.75], [0.3, 0.5, 0.2]), jobs=queues_then_task).tasks[1]
    assert task.latency_s == approx(0.8415 - 0.0105)  # the worked example adds the upload to the wait
    assert (task.queue_s, task.compute_s) == approx((0.6 - 0.0105, 0.231))


def test_records_keep_both_the_requested_and_the_executed_split():
    (task,) = play(small(work__continuous=False), Fixed([0.45, 0.55]), jobs=[job(0, 0, 3)]).tasks
    assert (task.requested_split, task.executed_split) == ([0.45, 0.55], approx([1 / 3, 2 / 3]))
    assert task.latency_s == approx(2.1)


def test_senders_take_turns_under_exclusive_access_and_not_under_dedicated():
    both = [job(0, 0), job(1, 0, terminal=1)]
    assert [task.radio_wait_s for task in play(small(), "least-loaded", jobs=both).tasks] == approx([0, 0.1])
    both = [job(0, 0), job(1, 0, terminal=1)]
    assert [t.radio_wait_s for t in play(small(radio__access="dedicated"), "least-loaded", jobs=both).tasks] == [0, 0]


def test_a_sender_on_a_shared_band_suffers_interference_from_one_that_is_sending():
    scenario = small(radio={"access": "shared", "upload_s": None, "power_w": 0.2})
    near, far = job(0, 0, position=100 + 50j), job(1, 0.001, terminal=1, position=100 + 20j)
    tasks = play(scenario, "least-loaded", jobs=[near, far]).tasks
    assert [task.upload_s for task in tasks] == approx([airtime_s(50), airtime_s(80, 0.2 * gain(50))])


def test_each_access_point_has_its_own_queue_and_changing_it_costs_a_handover():
    scenario = small(radio={"access_points": 2, "upload_s": None, "power_w": 0.2, "handover_s": 0.05})  # y 50, 150
    jobs = [job(0, 0, position=100 + 20j), job(1, 0, terminal=1, position=100 + 190j), job(2, 5, position=100 + 190j)]
    tasks = play(scenario, "least-loaded", jobs=jobs).tasks
    assert [task.upload_s for task in tasks] == approx([airtime_s(30), airtime_s(40), airtime_s(40)])
    assert [task.radio_wait_s for task in tasks] == approx([0, 0, 0.05])


def test_backhaul_is_paid_both_ways_by_any_server_but_the_nearest():
    scenario = small(servers__positions_m=[[0, 0], [500, 0]], radio__backhaul_s=0.03)
    tasks = play(scenario, Fixed([1, 0], [0, 1]), jobs=[job(0, 0), job(1, 5)]).tasks
    assert [task.latency_s for task in tasks] == approx([1.1, 1.16])


def test_a_job_with_several_roots_and_sinks_ends_with_its_longest_chain():
    tasks = [
        {"name": "after", "share": 0.25, "after": ["long"]},
        {"name": "long", "share": 0.25},
        {"name": "short", "share": 0.5},
    ]
    scenario = small(jobs__tasks=tasks, radio__access="dedicated")
    (record,) = play(scenario, "least-loaded", jobs=[job(0, 0, [2.0, 1.0, 0.5])]).jobs  # sizes in dependency order
    assert (record.latency_s, record.upload_s, record.compute_s) == approx((3.2, 0.2, 3.0))


def test_overload_is_refused_at_the_stated_limits():
    jobs = play(small(limits__lane_tasks=2), "least-loaded", jobs=[job(n, 0) for n in range(6)]).jobs
    assert sorted(record.reason for record in jobs) == [""] * 4 + ["queue_full"] * 2
    jobs = play(small(limits__open_jobs=1), "least-loaded", jobs=[job(n, 0) for n in range(3)]).jobs
    assert sorted(record.reason for record in jobs) == ["", "too_many_jobs", "too_many_jobs"]


def test_draining_is_bounded():
    (record,) = play(small(duration_s=1, limits__drain_s=2), "least-loaded", jobs=[job(0, 0, 50.0)]).jobs
    assert (record.outcome, record.reason, record.end_s, record.latency_s) == ("failed", "drain_timeout", 3, None)
