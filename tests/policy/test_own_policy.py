"""A user's policy file, and what they are told when it is wrong."""

import json
import subprocess
import sys
from textwrap import indent

import numpy as np
import pytest

import testbed
from testbed import InputError, PolicyError


def write(tmp_path, base, method, body):
    path = tmp_path / "my policy.py"
    head = f"from testbed import *\n\nclass Mine({base}):\n    def {method}(self, task):\n"
    path.write_text(head + indent(body, " " * 8) + "\n")
    return f"{path}:Mine"


def run(tmp_path, policy):
    return testbed.run("dsso", policy, backend="sim", duration=5, out=tmp_path / "out")


def cli(tmp_path, *arguments):
    command = [sys.executable, "-c", "from testbed.cli import main; main()", "run", *arguments]
    return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)


def test_a_file_that_copies_a_baseline_gets_its_numbers(tmp_path):
    mine = write(tmp_path, "Split", "split", "return [1 / len(task.servers)] * len(task.servers)")
    summary = run(tmp_path, f"myopic+{mine},myopic+uniform").summary
    assert list(summary.policy) == ["myopic+my policy.py:Mine", "myopic+uniform"]
    assert summary.cost_mean[0] == summary.cost_mean[1] > 0


def test_a_policy_may_set_its_own_power_and_frequency(tmp_path):
    mine = write(tmp_path, "Placement", "place", "return task.options[-1].at(power_w=0.5, frequency_hz=1e9)")
    tasks = run(tmp_path, mine).tasks
    assert set(zip(tasks.power_w, tasks.frequency_hz, strict=True)) == {(0.5, 0), (0, 1e9)}


@pytest.mark.parametrize(
    ("base", "method", "body", "line", "cause"),
    [
        ("Placement", "place", "x = 1\nreturn 1 / 0", 6, "raised ZeroDivisionError"),
        ("Placement", "place", "return 0", 4, "not one of task.options"),
        ("Placement", "place", "return task.options[0].at(frequency_hz=9e9)", 5, "frequency_hz is 9e\\+09, outside"),
        ("Placement", "place", "return vars(self).setdefault('kept', task.options[0])", 4, "earlier task"),
        ("Placement", "place", "task.options[0].power_w = 1", 5, "immutable"),
        ("Split", "split", "return [float('nan')] * len(task.servers)", 4, "nan"),
        ("Split", "split", "return [1.0]", 4, "1 ratios for 4 servers"),
        ("Split", "split", "return [2, -1, 0, 0]", 4, "0 or more"),
        ("Split", "split", "return [1, 1, 1, 1]", 4, "add up to 1"),
        ("Split", "split", "return '1000'", 4, "not ratios"),
        ("Split", "split", "return None", 4, "not ratios"),
    ],
)
def test_a_wrong_decision_points_into_the_users_file(tmp_path, base, method, body, line, cause):
    with pytest.raises(PolicyError, match=rf"my policy\.py:{line}: .*{cause}"):
        run(tmp_path, write(tmp_path, base, method, body))


@pytest.mark.parametrize(
    ("base", "method", "body", "cause"),
    [
        ("Placement", "place", "return (", r"policy\.py:5"),
        ("Split", "place", "pass", "lacks the method split"),
        ("", "place", "pass", "not a subclass"),
    ],
)
def test_a_broken_file_is_refused_before_anything_is_written(tmp_path, base, method, body, cause):
    with pytest.raises(InputError, match=cause):
        run(tmp_path, write(tmp_path, base, method, body))
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--policy", "myopc"], 'did you mean "myopic"'),
        (["--policy", "minco+local"], "two placements"),
        (["--policy", "local", "--scenario", "hsr"], "no CPU"),
        (["--slices", "0"], "slices"),
        (["--vcpu", "nan"], "vcpu"),
        (["--backend", "docker"], "no backend"),
        (["--dilation", "0.5"], "dilation"),
        (["--dataset", "nowhere"], "no folder"),
        (["--seed", "many"], "--seed"),
        (["--slice", "2"], "--slices"),
    ],
)
def test_a_bad_flag_gets_one_line_and_exit_code_2(tmp_path, arguments, cause):
    result = cli(tmp_path, *arguments)
    assert (result.returncode, result.stdout, list(tmp_path.iterdir())) == (2, "", [])
    (line,) = result.stderr.splitlines()
    assert cause in line


def test_json_is_an_array_with_the_promised_fields(tmp_path):
    rows = json.loads(cli(tmp_path, "--backend", "sim", "--policy", "minco,dsso+td3", "--json").stdout)
    promised = """scenario backend policy seed jobs on_time late failed drop_ratio latency_mean_s latency_p95_s
        energy_mean_j cost_mean throughput_gcycles_per_s wall_s dilation trusted frames detections"""
    assert [row["policy"] for row in rows] == ["minco", "dsso+td3"]
    assert all(set(promised.split()) <= set(row) for row in rows)
    assert all(row["jobs"] == row["on_time"] + row["late"] + row["failed"] > 0 for row in rows)


def test_labels_tell_apart_two_weights_files_of_one_name(tmp_path):
    mine = write(tmp_path, "Placement", "place", "return task.options[self.choice]")
    with (tmp_path / "my policy.py").open("a") as file:
        file.write("    def __init__(self, weights):\n        self.choice = int(weights.read_text())\n")
    for choice in (0, -1):
        (tmp_path / f"choice={choice}").mkdir()
        (tmp_path / f"choice={choice}" / "weights").write_text(str(choice))
    first, last = (f"{mine}@{tmp_path}/choice={choice}/weights" for choice in (0, -1))
    with pytest.raises(InputError, match="give each a label"):
        run(tmp_path, f"{first},{last}")
    tasks = run(tmp_path, f"rate=0.1={first}, far away = {last}").tasks
    assert tasks.groupby("policy").placement.agg(set).to_dict() == {
        "rate=0.1": {"local"},
        "far away": {"local", "slice-2"},
    }


def test_finish_may_return_nothing_but_not_text(tmp_path):
    class Quiet(testbed.Placement):
        kept = None

        def place(self, task):
            return task.options[0]

        def finish(self):
            return self.kept

    assert run(tmp_path / "quiet", Quiet).info.complete
    Quiet.kept = {"log.txt": "text"}
    with pytest.raises(PolicyError, match=r"Quiet: finish\(\) must return"):
        run(tmp_path, Quiet)


def test_numpys_numbers_and_a_home_folder_are_taken_as_python_users_mean_them(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    settings = {"jobs.deadline_s": np.array([1.0, 2.0])}
    testbed.run("dsso", "minco", backend="sim", duration=1, seed=np.arange(5)[3], settings=settings, out="~/mine")
    found = testbed.Run(tmp_path / "mine")
    assert (found.info.seed, found.scenario.jobs.deadline_s) == (3, (1, 2))


def test_ctrl_c_while_the_command_is_still_being_imported_prints_nothing():
    code = """if True:
        import runpy, signal, sys
        sys.addaudithook(lambda event, about: event == "import" and about[0] == "typer" and signal.raise_signal(2))
        signal.signal(2, signal.default_int_handler)
        runpy.run_module("testbed", run_name="__main__")"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stdout, result.stderr) == (130, "", "")
