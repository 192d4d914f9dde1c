"""Calibration, the choice of dilation and the verdict, on made-up timings."""

import pytest

from edge_worker.proto.worker_pb2 import Reply
from testbed import load_scenario
from testbed.backends.calibration import CpuModel
from testbed.backends.dilation import Demand, choose_dilation, late_share
from testbed.backends.fleet import worker_names
from testbed.backends.trust import Audit, Timing
from testbed.results.records import FaultRecord


def batch(frames, item_s=0.003, slower=1.0):
    return Reply(cpu_s=(0.001 + item_s * frames) * slower**0.8, detections=[b""] * frames, yardstick_s=1e-4 * slower)


def test_calibration_ignores_a_disturbed_batch_and_a_slow_moment_of_the_host():
    model = CpuModel([batch(1), batch(6), batch(2, 0.03), batch(1), batch(6, slower=1.5), batch(3), batch(1)])
    assert (model.harness_s, model.item_s) == pytest.approx((0.001, 0.003))


def test_the_fit_follows_frames_that_become_heavier():
    model = CpuModel([batch(1), batch(6), batch(3)])
    for _ in range(500):
        model.observe(batch(4, 0.004))
    assert model.harness_s + 4 * model.item_s == pytest.approx(0.017, rel=0.01)


def test_work_is_late_only_when_the_cores_cannot_hold_it():
    four = [Demand(0.0, 1.0, 1.0)] * 4  # 4 CPU seconds on 2 cores take 2 s
    assert (late_share(four, 1.9, 2), late_share(four, 2.1, 2)) == (1, 0)


def test_dilation_follows_the_cores_and_the_cost_of_a_frame():
    scenario = load_scenario("dsso")
    nodes = dict.fromkeys(worker_names(scenario), "node")

    def chosen(item_s, cores):
        models = dict.fromkeys(nodes, CpuModel([batch(1, item_s), batch(6, item_s)]))
        return choose_dilation(scenario, 0, models, nodes, {"node": cores})

    assert chosen(0.003, 64) < chosen(0.003, 2) < chosen(0.03, 2)


def audited(late_s, work_cpu_s=0.01, late_j=0):
    audit = Audit()
    for _ in range(400):
        audit.add(Timing("es-1", 0, 0, 0, 0, 0, 1 + late_s, 1, 1, 0.01, work_cpu_s, 100, late_j))
    return audit


def test_the_verdict_allows_one_percent_and_names_a_dilation_beyond_it():
    assert audited(0.009).verdict(3, 3, 400) == []
    (busy,), (forced,) = audited(0.011).verdict(3, 3, 400), audited(0.011).verdict(1, 3, 400)
    assert "did not keep up" in busy
    assert float(busy.split()[-1]) > 3
    assert "dilation 1 is too low" in forced
    assert float(forced.split()[-1]) >= 3


def test_lateness_too_small_for_the_latency_may_still_spoil_the_energy():
    assert audited(0.001, late_j=0.029).verdict(3, 3, 400) == []
    assert "5.0% of the energy); use --dilation" in audited(0.001, late_j=0.05).verdict(3, 3, 400)[0]


def test_a_drifting_host_is_not_trusted():
    assert "+20.0%" in audited(0, 0.012).verdict(3, 3, 400)[0]


@pytest.mark.parametrize("planned", [True, False])
def test_only_unplanned_faults_cost_trust(planned):
    audit = audited(0)
    audit.faults([FaultRecord(1.0, "crash", "es-1", True, planned)])
    assert (audit.verdict(3, 3, 400) == []) == planned
