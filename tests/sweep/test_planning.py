"""What a sweep file means, before any cell runs."""

from pathlib import Path

import pytest

from testbed import Cluster, InputError
from testbed.kubernetes.sweep import spread
from testbed.sweeps.cells import run_shard
from testbed.sweeps.inputs import pack
from testbed.sweeps.loading import load_plan


def planned(project, text):
    (project / "study.yaml").write_text(text)
    return load_plan(project / "study.yaml")


def test_settings_written_as_sections_keep_the_scenarios_other_keys(project):
    text = "scenario: hsr\npolicies: uniform\nsettings:\n  radio:\n    bandwidth_mhz: 50\n"
    plan, _ = planned(project, text + "parameters:\n  mobility: [{station_spacing_m: 800}]")
    scenario = plan.points[0].load()
    assert (scenario.radio.bandwidth_mhz, scenario.radio.channel) == (50, "winner-d2a")
    assert (scenario.mobility.station_spacing_m, scenario.mobility.model) == (800, "ring")


@pytest.mark.parametrize(("spec", "is_file"), [("lab.work:count", False), ("work.py:count", True), ("M.ONNX", True)])
def test_only_a_workload_that_is_a_file_is_looked_for_beside_the_sweep(project, spec, is_file):
    plan, _ = planned(project, f"policies: myopic\nbackend: local\nworkload: {spec}")
    assert plan.workload == (f"{project}/{spec}" if is_file else spec)


def test_an_agent_is_trained_under_any_label_and_case_and_never_sent_to_pods(project):
    plan, recipes = planned(project, "policies: [td3, DSSO, fresh=dsso-paper, myopic]\ntrain: {}")
    assert [(one.label, one.policy) for one in plan.policies if one.trained] == [
        ("td3", "td3"),
        ("dsso", "dsso"),
        ("fresh", "dsso-paper"),
    ]
    with pytest.raises(InputError, match="one that trains"):
        spread(plan, recipes, Path("out"), 2, Cluster(project / "no kubeconfig"), print)


def test_a_class_that_both_places_and_splits_runs_from_a_packed_folder(project):
    both = (project / "mine.py").read_text().replace("import Placement", "import Placement, Split")
    both = both.replace("(Placement)", "(Placement, Split)") + "    def split(self, task): return task.servers[0]"
    (project / "mine.py").write_text(both)
    pack(*planned(project, "scenario: road.yaml\npolicies: mine.py:Mine\nseeds: 1"), Path("packed"))
    (line,) = run_shard(Path("packed"), 0, 1)
    assert b'"policy":"mine.py:Mine"' in line
