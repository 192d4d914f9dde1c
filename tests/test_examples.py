"""Every example runs from a copy outside the checkout."""

import json
import runpy
import shutil
from pathlib import Path

import pytest
from PIL import Image, ImageDraw

import testbed

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(EXAMPLES, tmp_path / "my examples"))
    monkeypatch.syspath_prepend(Path.cwd())


def simulated(scenario, policy, **options):
    return testbed.run(scenario, policy, backend="sim", **options)


def test_the_placement_is_short_and_spends_less_energy_than_the_earliest_finish():
    assert len(Path("thrifty.py").read_text().splitlines()) < 15
    own, minco = simulated("dsso", "thrifty.py:Thrifty,minco").summaries
    assert own.energy_mean_j < minco.energy_mean_j


def test_the_split_uses_two_servers():
    tasks = simulated("hsr-hetero", "best_two.py:BestTwo", duration=10).tasks
    assert {sum(ratio > 0 for ratio in split) for split in tasks.requested_split} == {2}


def test_the_weights_file_decides():
    Path("offload.json").write_text(json.dumps({"local": 1}))
    tasks = simulated("dsso", {"own": "scored.py:Scored", "other": "scored.py:Scored@offload.json"}).tasks
    local = tasks[tasks.task == "task-2"].groupby("policy").placement.agg(lambda places: (places == "local").sum())
    assert local["other"] == 0 < local["own"]


def test_the_sweep_runs_four_policies_at_four_loads_on_ten_seeds():
    table = testbed.sweep("sweep.yaml", settings={"duration": 2}, workers=1).table
    assert len(table) == 160
    assert set(table.policy) == {"thrifty", "minco", "djrom", "myopic"}


def test_the_faults_happen_on_time():
    assert list(simulated("faults.yaml", "myopic").faults.time_s) == [10, 18, 25, 33, 42, 50]


def test_the_highway_runs_its_own_dag_on_both_slices_with_handovers():
    tasks = simulated("highway.yaml", "myopic+water-filling", settings={"radio.access": "dedicated"}).tasks
    assert set(tasks.task) == {"capture", "cars", "lanes", "plan"}
    assert set(tasks.placement) == {"local", "safety", "bulk"}
    assert tasks.radio_wait_s.max() == pytest.approx(0.03)


def test_the_workload_finds_a_drawn_square_and_runs_live():
    image = Image.new("RGB", (100, 80))
    ImageDraw.Draw(image).rectangle((20, 30, 49, 59), "white")
    assert runpy.run_path("workload.py")["busiest_region"](image) == [(20, 30, 50, 60, 1)]
    (summary,) = testbed.run("hsr", "uniform", duration=1, load=0.2, workload="workload.py:busiest_region").summaries
    assert summary.detections == summary.frames > 0


def test_the_script_writes_a_report_of_five_pairs():
    runpy.run_path("script.py")
    assert "thrifty,myopic,5," in Path("report/dsso-sim-differences.csv").read_text()


def test_the_api_works_under_a_running_event_loop(capsys):
    runpy.run_path("notebook.py")
    assert [line.split()[:2] for line in capsys.readouterr().out.splitlines()] == [["sim", "12"], ["local", "12"]]
