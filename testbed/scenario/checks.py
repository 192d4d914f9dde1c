"""What a scenario's keys must satisfy together."""

import os.path

from testbed.errors import InputError, suggest
from testbed.scenario.dag import stages_of
from testbed.scenario.layout import Layout, lay_out, listing, terminal_name
from testbed.scenario.schema import Scenario

MAX_JOBS = 100_000_000
MAX_ITEMS = 1_000_000
MAX_ACCESS_POINTS = 100_000


def check(scenario: Scenario) -> None:
    if scenario.slice_count * scenario.radio.access_points > MAX_ACCESS_POINTS:
        raise InputError(f"radio.access_points: over the limit of {MAX_ACCESS_POINTS} access points in all slices")
    layout = lay_out(scenario)
    stages_of(scenario.jobs)
    _check_terminals(scenario, layout)
    _check_faults(scenario, layout)
    _check_size(scenario)
    if scenario.weights.time == scenario.weights.energy == 0:
        raise InputError("weights: time and energy are both 0, so everything would cost nothing")
    for key, file, choice, needed in (
        ("jobs", scenario.jobs.file, "arrivals: trace", scenario.jobs.arrivals == "trace"),
        ("mobility", scenario.mobility.file, "model: sumo", scenario.mobility.model == "sumo"),
    ):
        if needed != (file is not None):
            raise InputError(f"{key}: file and {choice} go together, but only one is set")
        if file is not None and not os.path.isfile(file):  # noqa: PTH113 - Path.is_file raises on a long name
            raise InputError(f"{key}.file: there is no file {file}")


def _check_terminals(scenario: Scenario, layout: Layout) -> None:
    terminals = scenario.terminals
    if not terminals.clock_ghz and any(task.local_only for task in scenario.jobs.tasks):
        raise InputError("jobs.tasks: a task is local_only, but terminals have no CPU; set terminals.clock_ghz")
    if terminals.clock_ghz and terminals.min_clock_ghz > min(terminals.clock_ghz):
        raise InputError(f"terminals.min_clock_ghz: above a terminal's top clock of {min(terminals.clock_ghz):g}")
    names = {terminal_name(index) for index in range(terminals.count if terminals.pinned else 0)}
    for terminal, name in terminals.pinned.items():
        if terminal not in names:
            known = f"terminals: terminal-1 ... terminal-{terminals.count}"
            raise InputError(f'terminals.pinned: there is no terminal "{terminal}" ({known})')
        if name not in layout.slices:
            raise InputError(f'terminals.pinned: there is no slice "{name}"; {suggest(name, layout.slices)}')


def _check_faults(scenario: Scenario, layout: Layout) -> None:
    for index, fault in enumerate(scenario.faults):
        place = f"faults[{index}].target: there is no"
        if fault.kind in ("crash", "slow", "hang"):
            if fault.target not in layout.servers:
                raise InputError(f'{place} server "{fault.target}" ({listing(layout.servers)})')
        elif fault.target not in layout.slices:
            raise InputError(f'{place} slice "{fault.target}"; {suggest(fault.target, layout.slices)}')


def _check_size(scenario: Scenario) -> None:
    jobs = scenario.jobs
    count = scenario.arrivals_per_s * scenario.duration_s
    if jobs.arrivals != "trace" and count > MAX_JOBS:
        raise InputError(f"duration_s: about {count:.3g} jobs, over the limit of {MAX_JOBS}; shorten the run")
    if scenario.background and scenario.duration_s / jobs.slot_s > MAX_JOBS:
        raise InputError(f"jobs.slot_s: over {MAX_JOBS} slots of background load; lengthen the slot")
    if scenario.mobility.away_s and scenario.duration_s / (scenario.mobility.away_s + scenario.mobility.stay_s) > 1e6:
        raise InputError("mobility.stay_s: a terminal would leave over a million times; lengthen its stay")
    passengers = jobs.passengers * scenario.load if jobs.arrivals == "slotted" else 1
    if passengers > 10_000:
        raise InputError(f"load: {passengers:g} passengers for each job, over the limit of 10000")
    items = passengers * jobs.size_mbit[1] / scenario.work.item_mbit
    if items > MAX_ITEMS:
        raise InputError(f"jobs.size_mbit: {items:.3g} frames in one job, over the limit of {MAX_ITEMS}")
