import subprocess
import sys
import warnings
from pathlib import Path

import pytest

from testbed.errors import ScenarioWarning
from testbed.request import scenario_of
from testbed.scenario import shipped_scenarios
from testbed.sweeps.loading import load_plan, shipped_sweeps

ROOT = Path(__file__).parents[1]


def test_jobs_smaller_than_a_frame_are_not_inflated_in_silence():
    # Five tasks of one 1.1 Mbit frame each, for a job of 2 Mbit.
    with pytest.warns(ScenarioWarning, match=r"2\.75 times their stated size"):
        load_plan(None, policies="minco", parameters={"jobs.size_mbit": [2, 32]})


def test_the_command_says_in_one_line_that_it_cuts_a_trace_short(tmp_path):
    (tmp_path / "day.csv").write_text("time_s\n1\n20\n3600\n")
    (tmp_path / "day.yaml").write_text("extends: dsso\njobs: {arrivals: trace, file: day.csv}")
    command = [sys.executable, "-m", "testbed", "run", "--backend=sim", "--policy=minco", "--scenario=day.yaml"]
    done = subprocess.run([*command, "--load=2"], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stderr.splitlines()[0] == (
        "warning: day: 1 of the trace's 3 jobs come after 15 s and are left out; "
        "set duration_s above 1800 to replay them all"
    )


def test_nothing_that_ships_draws_a_warning():
    files = [*ROOT.glob("datasets/*/*.yaml"), ROOT / "examples/highway.yaml"]
    with warnings.catch_warnings(action="error", category=ScenarioWarning):
        assert all(scenario_of(source, None) for source in (*shipped_scenarios(), *files))
        assert all(load_plan(name) for name in shipped_sweeps())
