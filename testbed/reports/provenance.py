"""Where each folder's results come from, and every reason to doubt them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from testbed.reports.sources import Sources
from testbed.reports.studies import INCOMPLETE, UNTRUSTED
from testbed.results.summary import Summary
from testbed.scenario.documents import dump_yaml


@dataclass(frozen=True)
class Origin:
    folder: str
    kind: str
    facts: dict[str, str]
    doubts: list[str]
    listings: dict[str, str]
    """YAML under headings."""


def _listed(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{key} {value}" for key, value in values.items())


def _distrust(summaries: list[Summary]) -> list[str]:
    return [
        f"{UNTRUSTED if row.complete else INCOMPLETE}: {row.policy}, seed {row.seed}: "
        + ("; ".join(row.distrust) or "no reason was recorded")
        for row in summaries
        if not (row.trusted and row.complete)
    ]


def origins(sources: Sources) -> Iterator[Origin]:
    for sweep in sources.sweeps:
        plan, done = sweep.info, len(sweep.finished)
        facts = {
            "Scenario": plan.scenario,
            "Backend": plan.backend,
            "Policies": ", ".join(plan.policies),
            "Seeds": ", ".join(map(str, plan.seeds)),
            "Cells": f"{done} of {plan.cells}",
            "Started": plan.started,
            "Versions": _listed(plan.versions),
        }
        doubts = [] if sweep.complete else [f"{INCOMPLETE}: {done} of {plan.cells} cells have finished"]
        doubts += _distrust([cell.summary for cell in sweep.finished])
        yield Origin(str(sweep.path), "sweep", facts, doubts, {"Fingerprints": dump_yaml(plan.fingerprints)})
    for run in sources.runs:
        info = run.info
        facts = {"Scenario": info.scenario, "Backend": info.backend, "Policies": ", ".join(info.policies)}
        facts |= {"Seed": str(info.seed), "Started": info.started}
        if info.backend != "sim":
            facts |= {"Frames": info.dataset, "Workload": info.workload, "Dilation": f"{info.dilation:g}"}
        facts |= {"Host": _listed(info.host), "Versions": _listed(info.versions)}
        doubts = _distrust(run.summaries)
        if not info.complete:
            absent = [name for name in info.policies if all(row.policy != name for row in run.summaries)]
            doubts.insert(
                0, f"{INCOMPLETE}: the run did not finish" + "".join(f"; no job of {n} ended" for n in absent)
            )
        listings = {"Workers": dump_yaml(info.workers)} if info.workers else {}
        listings["Scenario"] = dump_yaml(run.scenario.model_dump(mode="json", exclude_none=True))
        yield Origin(str(run.path), "run", facts, doubts, listings)
    for training in sources.trainings:
        about = training.info
        facts = {"Agent": about.agent, "Scenario": about.scenario, "Seed": str(about.seed)}
        doubts = [] if about.complete else [f"{INCOMPLETE}: the training did not finish"]
        listings = {"Hyperparameters": dump_yaml(about.hyperparameters)}
        yield Origin(str(training.path), "training", facts, doubts, listings)
