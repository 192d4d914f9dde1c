import json
import shutil
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import testbed
from testbed.cli import app
from testbed.sweeps.cells import run_shard
from testbed.sweeps.loading import load_plan, shipped_sweeps
from testbed.sweeps.paper_latency import paper_latency_s
from testbed.sweeps.store import Store

FIGURES = ["policy", "seed", "jobs", "latency_mean_s", "energy_mean_j", "drop_ratio"]


def test_every_cell_equals_a_single_run_and_policies_share_their_jobs(project):
    result = testbed.sweep(project / "study.yaml", workers=2)
    table = result.table
    assert (result.name, result.parameters, result.complete, len(table)) == ("study", ["load"], True, 12)
    assert (table.groupby(["load", "seed"]).jobs.nunique() == 1).all()
    for (load, seed), rows in table.groupby(["load", "seed"]):
        alone = testbed.run("dsso", "local,myopic", backend="sim", seed=int(seed), load=load, duration=4).summary
        assert rows[FIGURES].values.tolist()[:2] == alone[FIGURES].values.tolist()


def test_keys_that_change_together_make_one_axis(project):
    axis = {"values": [0.2, 0.9], "along": {"weights.energy": [0.8, 0.1]}}
    result = testbed.sweep(project / "study.yaml", policies="local", parameters={"weights.time": axis}, seeds=[7])
    table = result.table
    assert result.parameters == ["weights.time"]
    assert table["weights.energy"].tolist() == [0.8, 0.1]
    expected = table.latency_mean_s * [0.2, 0.9] + table.energy_mean_j * [0.8, 0.1]
    assert table.cost_mean.tolist() == pytest.approx(expected.tolist())


def test_a_policy_can_be_left_out_of_some_points(project):
    policies = ["local", {"policy": "minco", "label": "=fast", "only": {"load": [2]}}]
    table = testbed.sweep(project / "study.yaml", policies=policies, seeds=1).table
    assert table[["load", "policy"]].values.tolist() == [[1, "local"], [2, "local"], [2, "=fast"]]


def test_scenarios_and_traces_can_be_parameters(project):
    (project / "one.csv").write_text("time_s\n0\n")
    (project / "two.csv").write_text("time_s\n0\n1\n")
    (project / "study.yaml").write_text(
        "policies: [minco]\nseeds: 1\nsettings: {jobs.arrivals: trace}\n"
        "parameters: {scenario: [road.yaml, hsr], jobs.file: [one.csv, two.csv]}"
    )
    table = testbed.sweep(project / "study.yaml").table
    assert table[["scenario", "jobs"]].values.tolist() == [["road", 1], ["road", 2], ["hsr", 1], ["hsr", 2]]


def test_a_script_without_a_main_guard_may_mix_its_own_classes_with_names(project):
    script = """
import asyncio, testbed

class Here(testbed.Placement):
    allocation = "fastest"
    def place(self, task):
        return task.options[0]

async def as_in_a_notebook():
    return testbed.sweep(policies=[Here, "local"], seeds=range(2), settings={"duration": 3}, workers=2)

print("started")
print(asyncio.run(as_in_a_notebook()).table.groupby("seed").latency_mean_s.agg(["size", "nunique"]).values.tolist())
"""
    (project / "script.py").write_text(script)
    done = subprocess.run([sys.executable, project / "script.py"], capture_output=True, text=True, check=True)
    assert done.stdout == "started\n[[2, 1], [2, 1]]\n"


def test_what_a_policy_prints_does_not_disturb_the_results(project):
    source = (project / "mine.py").read_text()
    (project / "mine.py").write_text(source.replace("        return", "        print('!{')\n        return"))
    assert testbed.sweep(project / "study.yaml", seeds=1).complete


def test_shards_of_a_moved_folder_give_the_same_results(project, tmp_path):
    (project / "jobs.csv").write_text("time_s\n0\n0.1\n2\n")
    (project / "road.yaml").write_text("extends: dsso\njobs: {arrivals: trace, file: jobs.csv}\n")
    (project / "helper_of_mine.py").write_text("LAST = -1")
    source = (project / "mine.py").read_text().replace("-1", "LAST")
    (project / "mine.py").write_text("from helper_of_mine import LAST\n" + source)
    expected = testbed.sweep(project / "study.yaml").table
    with Store(tmp_path / "sharded", *load_plan(project / "study.yaml")) as store:
        moved = shutil.copytree(store.inputs, tmp_path / "elsewhere")
        project.rename(tmp_path / "hidden")
        shards = [list(run_shard(moved, shard, 3)) for shard in range(3)]
        (tmp_path / "hidden").rename(project)
        for line in [line for shard in shards for line in shard] * 2:
            store.add(line)
    assert [len(shard) for shard in shards] == [4, 4, 4]
    assert list(moved.rglob("helper_of_mine.py"))
    assert len((tmp_path / "sharded/cells.jsonl").read_text().splitlines()) == 12
    assert testbed.Sweep(tmp_path / "sharded").table[FIGURES].equals(expected[FIGURES])


def test_the_papers_latency_matches_a_worked_example():
    assert paper_latency_s(10.5e6 * 1100, [0.3, 0.5, 0.2], [0.2, 0, 0.6], [1e10] * 3, 0.0105) == pytest.approx(1.188)


def test_the_papers_formula_charges_the_wait_of_a_server_that_is_not_used(project):
    """Two jobs of 1 s each arrive together at two servers, and each goes whole to its own."""

    class Apart(testbed.Split):
        def split(self, task):
            return [1, 0] if task.job == 0 else [0, 1]

    (project / "jobs.csv").write_text("time_s\n0\n0\n")
    settings = {"servers": 2, "servers.clock_ghz": 0.125, "jobs.size_distribution": "uniform", "jobs.deadline_s": 1.5}
    settings |= {"jobs.arrivals": "trace", "jobs.file": project / "jobs.csv", "radio.upload_s": 1e-6}
    rows = {
        latency: testbed.sweep(scenario="simple", policies=Apart, seeds=1, settings=settings, latency=latency).table
        for latency in ("real", "paper")
    }
    assert [rows["real"].latency_mean_s[0], rows["real"].late[0]] == pytest.approx([1, 0], abs=1e-4)
    assert [rows["paper"].latency_mean_s[0], rows["paper"].late[0]] == pytest.approx([1.5, 1], abs=1e-4)


def test_the_command_prints_json_and_lists_the_shipped_sweeps(project):
    done = CliRunner().invoke(
        app, ["sweep", str(project / "study.yaml"), "--seeds", "1", "--policy", "local", "--json"]
    )
    assert [(row["load"], row["policy"]) for row in json.loads(done.stdout)] == [(1, "local"), (2, "local")]
    assert testbed.Sweep("runs/study").complete
    assert "rail-rate" in CliRunner().invoke(app, ["sweep"]).stdout


@pytest.mark.parametrize("name", shipped_sweeps())
def test_each_shipped_sweep_starts_its_policies_and_has_ten_seeds(name):
    assert len(load_plan(name)[0].seeds) == 10


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("polices: [local]", 'polices: unknown key; did you mean "policies"'),
        ("policies: [locl]", 'did you mean "local"'),
        ("policies: [local, local]", "named twice"),
        ("policies: [local]\nversion: 2", "version"),
        ("policies: [local]\nparameters: {laod: [1]}", 'did you mean "load"'),
        ("policies: [local]\nparameters: {load: [1, 1.0]}", "listed twice"),
        ("policies: [local]\nparameters: {load: [1, -1]}", "load: should be greater than 0"),
        ("policies: [local]\nparameters: {load: []}", "parameters.load"),
        ("policies: [local]\nparameters: {seed: [1]}", "parameters.seed"),
        ("policies: [local]\nparameters: {load: {values: [1, 2], along: {vcpu: [1]}}}", "along.vcpu has 1 values"),
        ("policies: [local]\nparameters: {vcpu: [8], servers.total_vcpu: [4]}", "varied twice"),
        ("policies: [local]\nseeds: [1, 1]", "listed twice"),
        ("policies: [local]\nseeds: 0", "seeds"),
        ("policies: [{policy: local, only: {load: [3]}}]\nparameters: {load: [1]}", "load is never 3"),
        ("policies: [local]\nscenario: hsr", "have no CPU"),
        ("policies: [local]\nlatency: paper", "for splits alone"),
        ("policies: [local]\nbackend: simm", 'did you mean "sim"'),
        (f"policies: [local]\nparameters: {{load: {list(range(1, 200))}, vcpu: {list(range(1, 200))}}}", "limit"),
        ("policies: [local]\nseeds: 100000\nparameters: {load: [1,2,3,4,5,6,7,8,9,10,11]}", "limit"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_folder_is_made(project, tmp_path, text, message):
    (project / "bad.yaml").write_text(text)
    with pytest.raises(testbed.InputError, match=message) as refusal:
        testbed.sweep(project / "bad.yaml", out="out")
    assert "bad.yaml" in str(refusal.value)
    assert not (tmp_path / "out").exists()


def test_a_training_sweep_trains_each_cell_with_its_own_rate_and_runs_those_weights(project):
    text = "policies: [dsso-paper, myopic]\nscenario: road.yaml\nseeds: [3]\ntrain: {steps: 300, warm_up: 64}\n"
    (project / "study.yaml").write_text(text + "parameters: {train.learning_rate: [0.001, 0.01]}")
    result = testbed.sweep(project / "study.yaml", workers=1)
    folders = sorted(result.path.glob("training/*"))
    facts = [json.loads((folder / "training.json").read_text()) for folder in folders]
    assert [(one["hyperparameters"]["learning_rate"], one["steps"], one["scenario"]) for one in facts] == [
        (0.001, 300, "road"),
        (0.01, 300, "road"),
    ]
    weights = shutil.copy(folders[1] / "dsso-paper.onnx", "weights.onnx")
    alone = testbed.run(project / "road.yaml", f"dsso-paper@{weights}", backend="sim", seed=3)
    assert result.table.cost_mean[2] == alone.summaries[0].cost_mean
