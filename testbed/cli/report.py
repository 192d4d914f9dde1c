"""`testbed report`."""

import gc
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
    # Figures and fonts are many small objects, and collecting at the usual pace takes a fifth of the time.
    gc.set_threshold(100_000)
    from testbed.reports.build import report

    print(report(*folders, out=out, baseline=baseline, status=lambda message: print(message, file=sys.stderr)))
