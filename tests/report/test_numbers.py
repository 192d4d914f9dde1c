"""The report's arithmetic, against published and worked values."""

import numpy as np
import pytest

import testbed
from testbed.reports.digest import BINS, Occupancy
from testbed.reports.recovery import Outage, outages_of, time_recoveries
from testbed.reports.sources import find, studies_of
from testbed.reports.statistics import by_seed, estimate, paired
from testbed.reports.tables import differences
from testbed.results.records import FaultRecord


def test_the_paired_interval_is_that_of_students_sleep_data():
    first = dict(enumerate([0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]))
    second = dict(enumerate([1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]))
    mean, margin, seeds = paired(dict(reversed(second.items())) | {99: 1e6}, first)
    assert (mean - margin, mean + margin, seeds) == pytest.approx((0.7001142, 2.4598858, 10))


def test_repeats_of_one_seed_give_no_interval():
    assert estimate(by_seed([(0, 1.0), (0, 3.0), (1, None)]).values()) == (2, None, 1)


def test_only_runs_of_the_same_settings_are_paired(tmp_path):
    for number, (policy, seed, load) in enumerate([("minco", 0, 1), ("minco", 1, 1), ("local", 0, 1), ("local", 1, 2)]):
        testbed.run("dsso", policy, backend="sim", seed=seed, load=load, duration=2, out=tmp_path / str(number))
    (study,) = studies_of(find([tmp_path, tmp_path / "0"]))
    (table,) = differences(study, None)
    assert len(study.trials) == 4
    assert [row.cells[:4] for row in table.rows] == [[1, "local", "minco", 1]]


def test_two_versions_of_a_policy_are_not_averaged(tmp_path):
    for policy in ("minco", "local"):
        testbed.run("dsso", {"mine": policy}, backend="sim", duration=2, out=tmp_path / policy)
    with pytest.raises(testbed.InputError, match="the policy changed"):
        studies_of(find([tmp_path]))


def test_occupancy_is_the_covered_part_of_each_step():
    occupancy = Occupancy(BINS)
    occupancy.pending["a", "b"] += (0.5, 2.25, 2.0, 2.5, BINS - 0.5, BINS + 9)
    occupancy.settle()
    assert list(occupancy.rows["a", "b"]) == [0.5, 1, 0.75, *[0] * (BINS - 4), 0.5]


@pytest.mark.parametrize(("duration_s", "recovery_s"), [(30, 4.5), (16, None)])
def test_recovery_ends_when_the_backlog_is_back_to_normal(duration_s, recovery_s):
    # One job a second, each 0.5 s of work. The server hangs from 10 to 15, and five jobs pile up.
    arrivals_s, ends_s = np.arange(duration_s, dtype=float), []
    for arrival_s in arrivals_s:
        ends_s.append(max(arrival_s, *ends_s[-1:], 15 if arrival_s >= 10 else 0) + 0.5)
    outage = Outage("hang", "es-1", True, 10, 15)
    time_recoveries([outage], arrivals_s, np.array(ends_s), duration_s)
    assert outage.recovery_s == recovery_s  # at 19.5 s, ten have come since the hang and nine have gone


def test_overlapping_faults_make_one_outage():
    records = [FaultRecord(time_s, "slow", "es-1", time_s in (1, 2, 9), True) for time_s in (1, 2, 3, 4, 9)]
    assert [(outage.start_s, outage.end_s) for outage in outages_of(records)] == [(1, 4), (9, None)]
