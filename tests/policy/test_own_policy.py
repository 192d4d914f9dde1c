"""A user's policy file, and what they are told when it is wrong."""

import json
import subprocess
import sys
from textwrap import indent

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
