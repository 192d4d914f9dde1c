"""`testbed report`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def report(
    folders: Annotated[
        list[Path], Argument(metavar="DIR...", help="Runs, sweeps and trainings, or folders that hold them.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Where to write. An earlier report there is replaced.")] = Path(
        "report"
    ),
    baseline: Annotated[
        str | None, Option(metavar="POLICY", help="What differences are taken from [default: the first policy].")
    ] = None,
) -> None:
    """Make an HTML page, PDF figures, and CSV and LaTeX tables."""
    from testbed.reports.build import report

    print(report(*folders, out=out, baseline=baseline, status=lambda message: print(message, file=sys.stderr)))
