"""Scenarios that are valid, but whose jobs are not what their keys seem to say."""

import warnings
from itertools import islice

from testbed.errors import ScenarioWarning
from testbed.scenario.schema import Scenario
from testbed.world.jobs import generate_jobs
from testbed.world.trace import read_trace

_SAMPLE_JOBS = 200
_TOLERANCE = 0.05


def caution(scenario: Scenario) -> None:
    for message in filter(None, (_cut_trace(scenario), _rounded_sizes(scenario))):
        warnings.warn(f"{scenario.name}: {message}", ScenarioWarning, stacklevel=1)


def _cut_trace(scenario: Scenario) -> str | None:
    if scenario.jobs.file is None:
        return None
    times_s = read_trace(scenario.jobs.file, scenario.terminals.count).times_s / scenario.load
    if not (left_out := int((times_s >= scenario.duration_s).sum())):
        return None
    return (
        f"{left_out} of the trace's {len(times_s)} jobs come after {scenario.duration_s:g} s and are left out; "
        f"set duration_s above {times_s[-1]:g} to replay them all"
    )


def _rounded_sizes(scenario: Scenario) -> str | None:
    if scenario.work.continuous:
        return None
    unrounded = scenario.model_copy(update={"work": scenario.work.model_copy(update={"continuous": True})})
    whole, exact = (
        sum(sum(job.items) for job in islice(generate_jobs(one, 0, None), _SAMPLE_JOBS))
        for one in (scenario, unrounded)
    )
    if abs(whole - exact) <= _TOLERANCE * exact:
        return None
    return (
        f"jobs are {whole / exact:.2f} times their stated size, since each task is a whole number of frames of "
        f"{scenario.work.item_mbit:g} Mbit; lower work.item_mbit, or set work.continuous"
    )
