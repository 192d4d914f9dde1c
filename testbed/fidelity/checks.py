"""Which checks run, and their figures as fidelity.json."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from testbed.backends import trust
from testbed.backends.fleet import Fleet
from testbed.backends.local import local_fleet
from testbed.backends.session import assembled, prepare
from testbed.data.pool import Frame
from testbed.errors import InputError
from testbed.fidelity.comparisons import check_dilation, check_isolation, compare, rank_swaps
from testbed.fidelity.compute import check_compute
from testbed.fidelity.links import check_links
from testbed.fidelity.queueing import check_simulated_wait, check_waits
from testbed.fidelity.rig import Rig, Sample
from testbed.policy.player import Player
from testbed.recording import Watcher
from testbed.request import Request
from testbed.results.folder import claim, replace_file
from testbed.scenario import Scenario, load_scenario

VERSION = 1
BOUNDS = {
    "timer_error_median": trust.MEDIAN_SHARE,
    "timer_error_p95": trust.P95_SHARE,
    "timer_short_error_median_s": trust.MEDIAN_S,
    "timer_short_error_p95_s": trust.P95_S,
    "model_error_median": 0.03,
    "link_error_median": trust.MEDIAN_SHARE,
    "link_error_p95": trust.P95_SHARE,
    "link_short_error_median_s": trust.MEDIAN_S,
    "link_short_error_p95_s": trust.P95_S,
    "sim_latency_error": 0.03,
    "sim_energy_error": 0.03,
    "sim_p95_error": 0.05,
    "rank_swaps": 0,
    "isolation_shift": 0.03,
    "dilation_shift": 0.02,
}
_RANKED = ("myopic", "minco", "djrom", "local")
_COMPARISON_WALL_S, _FULL_COMPARISON_WALL_S = 135.0, 300.0
_DSSO_S = 45.0
"""About 180 jobs. Of 60, the 95th percentile is one job, which a millisecond can send another way."""
_FULL_RAIL_S = 30.0


def fidelity_scenario(source: str, full: bool) -> Scenario:
    """What the workers are started for. The full checks also run the rail scenario, which has ten servers."""
    if source != "dsso":
        if full:
            raise InputError("--full runs the shipped scenarios; leave out --scenario, or --full")
        return load_scenario(source)
    servers = load_scenario("hsr-hetero" if full else "dsso").servers.count
    return load_scenario("dsso", {"servers": servers, "duration_s": _DSSO_S})


def run_checks(request: Request, full: bool, watcher: Watcher) -> Path:
    """Returns the folder that holds fidelity.json and samples.jsonl."""
    if request.backend == "sim":
        raise InputError("fidelity measures live workers; use --backend local or kubernetes")
    for recipe in request.policies:
        Player(recipe, request.scenario, request.seed)  # refuses a policy that does not fit, before any worker starts
    if request.backend == "kubernetes":
        from testbed.kubernetes.launch import launch_fidelity

        return launch_fidelity(request, full, watcher)
    pool, out = prepare(request), claim(request.out, "fidelity")
    with local_fleet(request.scenario, request.workload) as fleet:
        measure(request, fleet, pool, full, out, watcher)
    return out


def measure(request: Request, fleet: Fleet, pool: Sequence[Frame], full: bool, out: Path, watcher: Watcher) -> None:
    scenario = load_scenario("dsso", {"duration_s": _DSSO_S}) if full else request.scenario
    result: dict[str, Any] = {"version": VERSION, "backend": request.backend, "scenario": scenario.name}
    with assembled(replace(request, scenario=scenario, out=None), fleet, pool, watcher) as crew:
        rig = Rig(crew, request.backend, request.seed, request.dilation, watcher)
        samples = check_compute(rig, scenario) + check_links(rig, scenario)
        result |= {"seed": request.seed, "dilation": rig.dilation, "node_cores": crew.cores}
        duration_s = min(scenario.duration_s, (_FULL_COMPARISON_WALL_S if full else _COMPARISON_WALL_S) / rig.dilation)
        scenario = load_scenario(scenario, {"duration_s": duration_s})
        rig.tune(scenario)
        rows = [compare(rig, scenario, recipe) for recipe in request.policies]
        if full:
            rows += [compare(rig, scenario, name) for name in _RANKED if name not in {row["policy"] for row in rows}]
            swaps = rank_swaps(rows)
            dilation = check_dilation(rig, scenario, _RANKED[0])
            samples += check_waits(rig, scenario)
            isolation = check_isolation(rig)
            result |= {"rank_swaps": len(swaps), "swapped": swaps, "doubling": dilation, "isolation": isolation}
            result |= {"dilation_shift": dilation["shift"], "isolation_shift": isolation["shift"]}
        distrust, unjudged = rig.distrust, []
    if full:
        rail = replace(request, scenario=load_scenario("hsr-hetero", {"duration_s": _FULL_RAIL_S}), out=None)
        with assembled(rail, fleet, prepare(rail), watcher) as crew:
            rig = Rig(crew, request.backend, request.seed, request.dilation, watcher)
            rig.tune(rail.scenario)
            rows.append(compare(rig, load_scenario(rail.scenario, {"work.pacing": "modelled"}), "water-filling"))
            # A split task waits for its slowest part, so uneven CPU times make it slower than the simulator's.
            unjudged.append(compare(rig, rail.scenario, "water-filling"))
            distrust += rig.distrust
        result["pollaczek_khinchine"] = check_simulated_wait(request.seed)

    result |= errors_of(samples)
    for name in ("latency", "p95", "energy", "drops"):
        result[f"sim_{name}_error"] = max(row["error"][name] for row in rows)
    misses = [key for key, bound in BOUNDS.items() if (result.get(key) or 0) > bound]
    if late := [key for key in misses if key.startswith(("timer", "link"))]:
        distrust.append(f"{', '.join(late)}: past the bound; free the host's cores, or raise --dilation")
    result |= {"comparisons": rows + unjudged, "misses": misses, "trusted": not distrust, "distrust": distrust}
    replace_file(out / "samples.jsonl", msgspec.json.Encoder().encode_lines(samples))
    replace_file(out / "fidelity.json", msgspec.json.format(msgspec.json.encode(result)) + b"\n")


def errors_of(samples: Sequence[Sample]) -> dict[str, float | None]:
    """Fractions over intervals of at least 100 ms, and seconds over shorter ones and over waits."""
    figures: dict[str, float | None] = {}

    def add(pattern: str, errors: list[float]) -> None:
        for name, share in (("median", 0.5), ("p95", 0.95)):
            figures[pattern.format(name)] = float(np.quantile(errors, share)) if errors else None

    for check in dict.fromkeys(sample.check for sample in samples):
        own = [(s.ideal_s, abs(s.observed_s - s.ideal_s)) for s in samples if s.check == check]
        figures[f"{check}_samples"] = len(own)
        if check == "wait":
            add("wait_error_{}_s", [error for _, error in own])
        else:
            add(check + "_error_{}", [error / ideal for ideal, error in own if ideal >= trust.LONG_S])
            add(check + "_short_error_{}_s", [error for ideal, error in own if ideal < trust.LONG_S])
    return figures
