"""What the report says about each study, and about where its results come from."""

from collections import Counter
from dataclasses import dataclass, field, replace

from testbed.reports import tables
from testbed.reports.charts import Chart
from testbed.reports.curves import MOST_FAMILIES, bar_charts, families, sweep_charts
from testbed.reports.details import breakdown_chart, distribution_charts
from testbed.reports.digest import digest, occupancies
from testbed.reports.formats import Table
from testbed.reports.samples import sample_charts
from testbed.reports.studies import Point, Study, doubt_of, marked
from testbed.reports.style import Looks
from testbed.reports.timeline import timeline_chart
from testbed.scenario.layout import lay_out

_MOST_POINTS = 3
_OPEN_ROWS = 12  # a longer table of faults starts folded
_MOST_TIMELINES = 8


@dataclass
class Section:
    slug: str
    title: str
    basis: str
    tables: list[Table] = field(default_factory=list)
    galleries: dict[str, list[Chart]] = field(default_factory=dict)
    """Figures under headings."""
    appendix: list[Table] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def section_of(study: Study, baseline: str | None, looks: Looks) -> Section:
    section = Section(study.slug, study.title, study.basis)
    runs = {run: digest(run) for run in dict.fromkeys(trial.run for trial in study.trials) if run}
    digests = [(trial, runs[trial.run][trial.summary.policy]) for trial in study.trials if trial.run]
    section.tables = [tables.comparison(study), *tables.differences(study, baseline)]
    section.appendix = [*tables.breakdown(study, digests), tables.trials(study)]
    for faults in tables.faults(study, digests):
        (section.tables if len(faults.rows) <= _OPEN_ROWS else section.appendix).append(faults)

    curves = families(study)
    for axis, points in curves[:MOST_FAMILIES]:
        held = study.describe(points[0], set(study.axes) - {axis})
        charts = sweep_charts(study, axis, points, looks)
        section.galleries.setdefault(f"Against {axis}" + (f", at {held}" if held else ""), []).extend(charts)
    if len(curves) > MOST_FAMILIES:
        section.notes.append(f"{MOST_FAMILIES} of {len(curves)} sets of curves are drawn; the tables hold every point.")
    if len(study.points) == 1:
        section.galleries["By policy"] = list(bar_charts(study, next(iter(study.points)), looks))

    if not digests:
        section.notes.append("A sweep keeps summaries only. For distributions and timelines, add a run's folder.")
        return section
    points = list(study.points)
    if len(points) > _MOST_POINTS:
        points = [points[0], points[-1]]
        section.notes.append("Distributions and timelines are drawn for the first and the last setting.")
    for point in points:
        _add_details(section, study, point, [pair for pair in digests if pair[0].point == point], looks)
    for run in runs:
        doubt = doubt_of(trial for trial in study.trials if trial.run is run)
        if frames := list(sample_charts(run, marked(study.basis, doubt))):
            section.galleries["Sample frames"] = frames
            break
    failures: Counter[tuple[str, str]] = Counter()
    for trial, one in digests:
        failures.update({(trial.summary.policy, reason): count for reason, count in one.reasons.items()})
    section.notes += [f"{name}: {count} jobs failed ({why})." for (name, why), count in failures.most_common(20)]
    return section


def _add_details(section: Section, study: Study, point: Point, digests: tables.Digests, looks: Looks) -> None:
    setting, policies = study.describe(point), study.points[point]
    basis = "; ".join(filter(None, (setting, study.basis)))
    pooled = {
        (policy, marked(policy, doubt_of(trials))): [one for trial, one in digests if trial.summary.policy == policy]
        for policy, trials in policies.items()
    }
    latency = [*distribution_charts(pooled, basis, looks), *breakdown_chart(pooled, basis)]

    if len(policies) > _MOST_TIMELINES:
        section.notes.append(f"Timelines are drawn for the first {_MOST_TIMELINES} policies.")
    earliest = sorted(digests, key=lambda pair: pair[0].summary.seed)
    chosen = [next(pair for pair in earliest if pair[0].summary.policy == name) for name in policies][:_MOST_TIMELINES]
    timelines = []
    for run in filter(None, dict.fromkeys(trial.run for trial, _ in chosen)):
        own = [(trial, one) for trial, one in chosen if trial.run is run]
        horizons_s = {trial.summary.policy: max(run.info.duration_s, max(one.ends_s, default=0)) for trial, one in own}
        occupied, layout = occupancies(run, horizons_s), lay_out(run.scenario, run.info.seed)
        for trial, one in own:
            policy = trial.summary.policy
            label = f"{marked(policy, trial.doubt)}, seed {run.info.seed}"
            timelines.append(timeline_chart(f"timeline-{policy}", label, basis, one, occupied[policy], layout))
    for heading, charts in (("Latency", latency), ("Timelines", timelines)):
        named = [replace(chart, name=f"{chart.name}-{setting}") for chart in charts]
        section.galleries.setdefault(heading + (f" at {setting}" if setting else ""), []).extend(named)
