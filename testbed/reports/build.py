"""`testbed report`, and `testbed.report` in Python."""

from base64 import b64encode
from collections.abc import Callable
from dataclasses import replace
from importlib.metadata import version
from itertools import count
from os import PathLike
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from testbed.errors import InputError, suggest
from testbed.reports import output
from testbed.reports.formats import as_csv, as_latex, latex_document
from testbed.reports.learning import learning_charts
from testbed.reports.provenance import Origin, origins
from testbed.reports.sections import Section, section_of
from testbed.reports.sources import find, slug, studies_of
from testbed.reports.style import Looks, paper
from testbed.results.run import Run
from testbed.sweeps.results import Sweep

PAGE = "index.html"


def report(
    *results: str | PathLike[str] | Run | Sweep,
    out: str | PathLike[str] = "report",
    baseline: str | None = None,
    status: Callable[[str], object] = lambda message: None,
) -> Path:
    """Write a page, PDF figures, and CSV and LaTeX tables about runs, sweeps and trainings. Returns the page's path.

    Differences are taken from the policy `baseline`, by default the first. `status` is told of progress.
    """
    if not results:
        raise InputError("report: name at least one folder of results")
    sources = find(one.path if isinstance(one, Run | Sweep) else Path(one).expanduser() for one in results)
    studies, provenance = studies_of(sources), list(origins(sources))
    policies = dict.fromkeys(trial.summary.policy for study in studies for trial in study.trials)
    if baseline is not None and baseline not in policies:
        raise InputError(f'baseline: these results have no policy "{baseline}"; {suggest(baseline, policies)}')
    folder = Path(out).expanduser()
    output.check(folder, {PAGE: None})

    looks, sections = Looks(policies), []
    with paper():
        for study in studies:
            status(f"Drawing {study.title}")
            sections.append(section_of(study, baseline, looks))
        if charts := learning_charts(sources.trainings, looks):
            sections.append(Section("learning", "Learning curves", "simulated", galleries={"Reward": charts}))
    output.write(folder, _files(sections, provenance))
    return folder / PAGE


def _files(sections: list[Section], provenance: list[Origin]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for section in sections:
        for charts in section.galleries.values():
            for index, chart in enumerate(charts):
                stem = f"{section.slug}-{slug(chart.name)}"
                name = next(name for n in count(1) if (name := stem + f"-{n}" * (n > 1) + ".pdf") not in files)
                charts[index], files[name] = replace(chart, name=name), chart.pdf
    tables = [table for section in sections for table in section.tables + section.appendix]
    for table in tables:
        files[f"{table.name}.csv"] = as_csv(table).encode()
        files[f"{table.name}.tex"] = as_latex(table).encode()
    if tables:
        files["tables.tex"] = latex_document(tables).encode()
    templates = Environment(
        loader=PackageLoader("testbed.reports", "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["base64"] = lambda content: b64encode(content).decode()
    page = templates.get_template("page.html").render(
        sections=sections, origins=provenance, version=version("edge-testbed")
    )
    return files | {PAGE: page.encode(errors="replace")}  # a folder's name need not be valid text
