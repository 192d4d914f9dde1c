"""The fidelity checks' own arithmetic, and one short live pass. The bounds themselves are not timed here."""

import json

import pytest
from pytest import approx

from testbed import InputError, RunError, load_scenario
from testbed.backends.local import local_fleet
from testbed.backends.session import assembled, prepare
from testbed.fidelity import compute, links
from testbed.fidelity.checks import errors_of, fidelity_scenario, run_checks
from testbed.fidelity.comparisons import rank_swaps
from testbed.fidelity.figures import draw
from testbed.fidelity.queueing import check_simulated_wait
from testbed.fidelity.rig import Probe, Rig, Sample, plain
from testbed.fidelity.show import show
from testbed.recording import Watcher
from testbed.request import Request, recipes_of

TROUBLED = """
import os

def work(frame):
    if os.path.exists({flag!r}):
        os.remove({flag!r})
        if {die}:
            os._exit(1)
        raise ValueError("no good")
    return []
"""


def test_long_intervals_are_judged_as_fractions_and_short_ones_in_seconds():
    pairs = [(1, 1.01), (2, 1.96), (0.1, 0.103), (0.01, 0.012)]
    figures = errors_of([Sample("timer", "alone", 1, ideal, observed) for ideal, observed in pairs])
    assert figures["timer_error_median"] == approx(0.02)
    assert figures["timer_short_error_median_s"] == approx(0.002)


def test_only_policies_that_the_simulator_tells_apart_can_swap():
    def row(policy, simulated, live):
        return {
            "policy": policy,
            "simulated": {"latency": simulated, "energy": 1},
            "live": {"latency": live, "energy": 1},
        }

    assert rank_swaps([row("a", 1, 1.02), row("b", 1.02, 1)]) == []
    assert rank_swaps([row("a", 1, 1.2), row("b", 1.1, 1.1)]) == ["a and b on latency"]


def test_the_simulators_mean_wait_follows_pollaczek_khinchine():
    assert check_simulated_wait(0)["simulated_s"] == approx(7 * (0.01 + 0.01 / 12) / (2 * 0.3), rel=0.03)


def test_the_full_checks_refuse_another_scenario():
    with pytest.raises(InputError, match="shipped scenarios"):
        fidelity_scenario("hsr", full=True)


@pytest.mark.parametrize("trouble", ["a dead worker", "a failed frame"])
def test_trouble_in_a_probe_is_named_even_where_lateness_is_allowed(trouble, tmp_path):
    (tmp_path / "work.py").write_text(TROUBLED.format(flag=str(tmp_path / "flag"), die=trouble == "a dead worker"))
    scenario = plain(load_scenario("simple", {"servers": 2}))
    request = Request(scenario, recipes_of("least-loaded"), workload=f"{tmp_path / 'work.py'}:work")
    with (
        local_fleet(scenario, request.workload) as fleet,
        assembled(request, fleet, prepare(request), Watcher()) as crew,
    ):
        rig, probes = Rig(crew, "local", 0, 1.0, Watcher()), [Probe(0.1, 1, "slice-1", "es-1")]
        (tmp_path / "flag").touch()
        if trouble == "a dead worker":
            with pytest.raises(RunError, match="es-1 went down"):
                rig.probe("probe", scenario, probes, judged=False)
        else:
            rig.probe("probe", scenario, probes, judged=False)
            assert "no good" in " ".join(rig.distrust)


def test_a_live_pass_writes_its_figures_and_samples(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(compute, "MOST_CPU_S", 0.03)
    monkeypatch.setattr(compute, "_ALONE_SIZES", 3)
    monkeypatch.setattr(compute, "_BUSY_S", 1.5)
    monkeypatch.setattr(links, "_WALL_S", 2.0)
    scenario = load_scenario("dsso", {"servers": 2, "vcpu": 4, "duration": 1.5})
    folder = run_checks(Request(scenario, recipes_of("minco"), dilation=2, out=tmp_path), False, Watcher())
    draw(folder)
    show(folder, as_json=True)

    result = json.loads(capsys.readouterr().out)
    assert {path.name for path in folder.glob("*.pdf")} == {"compute.pdf", "links.pdf", "simulator.pdf"}
    assert all(result[f"{check}_error_median"] > 0 for check in ("timer", "model", "link"))
    assert result["sim_latency_error"] > 0
    samples = [json.loads(line) for line in (folder / "samples.jsonl").read_text().splitlines()]
    # However slow the host, pacing never lets a reply out more than a round trip early.
    assert all(s["observed_s"] > s["ideal_s"] - 0.01 for s in samples if s["check"] in ("timer", "link"))
