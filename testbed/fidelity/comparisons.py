"""Whole runs side by side: simulator and live, D and 2D, and a slice with and without an overloaded neighbour."""

from itertools import combinations
from statistics import fmean
from typing import Any

from testbed.engine.views import SplitView
from testbed.fidelity.rig import Rig
from testbed.model.splitting import water_filling
from testbed.policy.interface import Split
from testbed.policy.loading import PolicyLike, recipe_of
from testbed.results.records import JobRecord
from testbed.results.summary import Summary
from testbed.scenario import Scenario, load_scenario
from testbed.scenario.layout import lay_out, terminal_name
from testbed.simulate import simulate
from testbed.world.jobs import generate_jobs

FIGURES = {"latency": "latency_mean_s", "p95": "latency_p95_s", "energy": "energy_mean_j", "drops": "drop_ratio"}
TIE = 0.03
"""Policies nearer than this in the simulator need not keep their order."""
_OVERLOAD = 1.2
_ISOLATION_S, _DOUBLING_S = 5.0, 8.0


def _figures(summary: Summary) -> dict[str, float]:
    return {name: getattr(summary, key) or 0.0 for name, key in FIGURES.items()}


def _gap(value: float, reference: float) -> float:
    return abs(value / reference - 1) if reference else float(value != 0)


def compare(rig: Rig, scenario: Scenario, policy: PolicyLike) -> dict[str, Any]:
    """The same jobs live and in the simulator. Errors are relative, but for the drop ratio's."""
    label = recipe_of(policy).label
    summary = rig.play(f"{scenario.name} with {label}, {scenario.work.pacing} pacing", scenario, policy)[0]
    live, simulated = _figures(summary), _figures(simulate(scenario, policy, rig.seed))
    errors = {name: _gap(simulated[name], live[name]) for name in FIGURES}
    return {
        "scenario": scenario.name,
        "policy": label,
        "pacing": scenario.work.pacing,
        "dilation": rig.dilation,
        "jobs": summary.jobs,
        "trusted": summary.trusted,
        "live": live,
        "simulated": simulated,
        "error": errors | {"drops": abs(simulated["drops"] - live["drops"])},
    }


def rank_swaps(rows: list[dict[str, Any]]) -> list[str]:
    """Pairs of policies that the simulator tells apart and live orders the other way."""
    return [
        f"{one['policy']} and {other['policy']} on {name}"
        for one, other in combinations(rows, 2)
        for name in ("latency", "energy")
        if _gap(one["simulated"][name], other["simulated"][name]) > TIE
        and (one["simulated"][name] < other["simulated"][name]) != (one["live"][name] < other["live"][name])
    ]


def check_dilation(rig: Rig, scenario: Scenario, policy: PolicyLike) -> dict[str, float]:
    """The same run at the dilation and at twice that."""
    scenario = load_scenario(scenario, {"duration_s": _DOUBLING_S})
    rig.tune(scenario)
    dilation = rig.dilation
    single = _figures(rig.play("the dilation", scenario, policy)[0])["latency"]
    rig.tune(scenario, 2 * dilation)
    doubled = _figures(rig.play("twice the dilation", scenario, policy)[0])["latency"]
    return {"dilation": dilation, "single_s": single, "doubled_s": doubled, "shift": _gap(doubled, single)}


class _EveryServer(Split):
    """Spreads each task over the whole slice, and keeps the latencies of the first terminals' jobs."""

    def __init__(self, watched: int) -> None:
        self.watched = watched
        self.latencies_s: list[float] = []

    def split(self, task: SplitView) -> list[float]:
        return water_filling(task.cycles, task.waits_s, task.speeds_hz)

    def job_done(self, job: JobRecord) -> None:
        if job.terminal < self.watched and job.latency_s is not None:
            self.latencies_s.append(job.latency_s)


def check_isolation(rig: Rig) -> dict[str, float]:
    """In dsso-shared, half the terminals use slice-1 as usual. The rest are silent, then overload slice-2.

    Uploads do not queue for the radio here, or it would shield the servers from the overload.
    """
    base = load_scenario("dsso-shared")
    half = base.terminals.count // 2
    capacity_hz = sum(lay_out(base).slices["slice-2"].speeds_hz.values())
    offloaded = sum(task.share for task in base.jobs.tasks if not task.local_only)
    job_cycles = offloaded * fmean(base.jobs.size_mbit) * 1e6 * base.jobs.cycles_per_bit
    scenario = load_scenario(
        base,
        {
            "duration_s": _ISOLATION_S,
            "radio.access": "dedicated",
            "jobs.rate_per_s": [1.0] * half + [_OVERLOAD * capacity_hz / job_cycles / half] * half,
            "terminals.pinned": {terminal_name(index): f"slice-{1 + index // half}" for index in range(2 * half)},
        },
    )
    rig.tune(scenario)
    means_s = {}
    for name, senders in (("idle", half), ("overloaded", 2 * half)):
        policy = _EveryServer(half)
        jobs = [job for job in generate_jobs(scenario, rig.seed, None) if job.terminal < senders]
        rig.play(f"a slice with an {name} neighbour", scenario, policy, jobs)
        means_s[name] = fmean(policy.latencies_s)
    shift = _gap(means_s["overloaded"], means_s["idle"])
    return {"dilation": rig.dilation, "idle_s": means_s["idle"], "overloaded_s": means_s["overloaded"], "shift": shift}
