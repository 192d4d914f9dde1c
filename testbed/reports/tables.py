"""The tables of a study."""

from collections.abc import Iterator

from testbed.reports.details import PARTS, mean_parts_s
from testbed.reports.digest import Digest
from testbed.reports.formats import POLICY, Cell, Column, Row, Table
from testbed.reports.recovery import DEFINITION
from testbed.reports.statistics import estimate, paired
from testbed.reports.studies import Study, Trial, doubt_of, values_of
from testbed.results.records import BREAKDOWN

_ONE_SEED = "A single seed gives no interval, because the jobs within a run are correlated."
Digests = list[tuple[Trial, Digest]]


def _table(study: Study, name: str, heading: str, words: str, columns: list[Column], rows: list[Row]) -> Table:
    caption = f"{heading}: {study.name} ({study.basis}). {words}"
    columns = [*(Column(key, key) for key in study.parameters), POLICY, *columns]
    return Table(f"{study.slug}-{name}", heading, caption, study.basis, columns, rows, signed=name == "differences")


def _metric_columns(study: Study) -> list[Column]:
    return [Column(metric.field, metric.title, metric.scale, interval=True) for metric in study.metrics]


def _caveats(study: Study, seeds: list[int]) -> str:
    words = ["Energy and cost are estimates."]
    if any(trial.summary.failed for trial in study.trials):
        words.append("Failed jobs count as dropped, and are left out of latency, energy and cost.")
    if seeds and len({(one.point, one.summary.policy, one.summary.seed) for one in study.trials}) < len(study.trials):
        words.append("Repeats of a seed are averaged and count once.")
    if 1 in seeds:
        words.append(_ONE_SEED)
    return " ".join(words)


def comparison(study: Study) -> Table:
    rows, seeds = [], []
    for point, policies in study.points.items():
        for policy, trials in policies.items():
            seeds.append(len({trial.summary.seed for trial in trials}))
            means = [estimate(values_of(trials, metric).values()) for metric in study.metrics]
            rows.append(Row([*point, policy, seeds[-1], *means], doubt_of(trials)))
    words = f"Means over seeds, with 95% intervals (Student's t). {_caveats(study, seeds)}"
    if any(len({frozenset(t.summary.seed for t in ts) for ts in one.values()}) > 1 for one in study.points.values()):
        words += " The policies did not all run on the same seeds, so compare them by their paired differences."
    return _table(
        study, "comparison", "Comparison", words, [Column("seeds", "Seeds", 1), *_metric_columns(study)], rows
    )


def differences(study: Study, baseline: str | None) -> Iterator[Table]:
    """Each policy less the baseline, which is the study's first policy unless it has the one named."""
    names = [trial.summary.policy for trial in study.trials]
    baseline = baseline if baseline in names else names[0]
    rows, seeds = [], []
    for point, policies in study.points.items():
        base = policies.get(baseline, [])
        for policy, trials in policies.items():
            shared = {trial.summary.seed for trial in trials} & {trial.summary.seed for trial in base}
            if policy != baseline and shared:
                seeds.append(len(shared))
                means = [paired(values_of(trials, metric), values_of(base, metric)) for metric in study.metrics]
                doubt = doubt_of(trial for trial in trials + base if trial.summary.seed in shared)
                rows.append(Row([*point, policy, baseline, len(shared), *means], doubt))
    words = (
        f"Each policy less {baseline}, on the same seeds and so the same jobs, with 95% paired intervals "
        f"(Student's t, not corrected for multiple comparisons). Bold excludes zero. {_caveats(study, seeds)}"
    )
    columns = [Column("baseline", "Less"), Column("pairs", "Pairs", 1), *_metric_columns(study)]
    if rows:
        yield _table(study, "differences", "Paired differences", words, columns, rows)


def breakdown(study: Study, digests: Digests) -> Iterator[Table]:
    of = {id(trial): one for trial, one in digests}
    rows = []
    for point, policies in study.points.items():
        for policy, trials in policies.items():
            parts_s = mean_parts_s([of[id(trial)] for trial in trials if id(trial) in of])
            if parts_s is not None:
                rows.append(Row([*point, policy, *parts_s.round(12).tolist()], doubt_of(trials)))
    columns = [Column(key, f"{title} (s)", 1) for key, title in zip(BREAKDOWN, PARTS, strict=True)]
    if rows:
        words = "Mean time along the critical path of each job that finished. The parts add up to its latency."
        yield _table(study, "breakdown", "Latency breakdown", words, columns, rows)


def faults(study: Study, digests: Digests) -> Iterator[Table]:
    rows = []
    for trial, one in digests:
        for outage in one.outages:
            kind = outage.kind if outage.planned else f"{outage.kind} (unplanned)"
            times: list[Cell] = [outage.start_s, outage.end_s, outage.recovery_s, outage.remark]
            cells = [*trial.point, trial.summary.policy, trial.summary.seed, kind, outage.target, *times]
            rows.append(Row(cells, trial.doubt))
    columns = [
        Column("seed", "Seed", 1),
        Column("kind", "Fault"),
        Column("target", "Target"),
        Column("start_s", "From (s)", 1),
        Column("end_s", "To (s)", 1),
        Column("recovery_s", "Time to recover (s)", 1),
        Column("remark", "Remark"),
    ]
    if rows:
        yield _table(study, "faults", "Faults", DEFINITION, columns, rows)


def trials(study: Study) -> Table:
    counts = {"seed": "Seed", "jobs": "Jobs", "late": "Late", "failed": "Failed"}
    columns = [Column(key, title, 1) for key, title in counts.items()]
    columns += [Column(metric.field, metric.title, metric.scale) for metric in study.metrics]
    if study.backend != "sim":
        columns += [Column("dilation", "Dilation", 1), Column("lateness_share", "Harness lateness (%)", 100)]
    rows = [
        Row([*trial.point, trial.summary.policy, *(getattr(trial.summary, key) for key, *_ in columns)], trial.doubt)
        for trial in study.trials
    ]
    return _table(study, "runs", "Every run", _caveats(study, []), columns, rows)
