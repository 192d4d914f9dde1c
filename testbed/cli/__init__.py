"""The `testbed` command.

Each command's module imports what it needs inside its function, so that `--help` stays instant.
"""

import sys
import warnings
from typing import Any

import typer

from testbed.cli.catalog import policies, scenarios, schema
from testbed.cli.detect import detect
from testbed.cli.fidelity import fidelity
from testbed.cli.manifests import fetch, manifests
from testbed.cli.report import report
from testbed.cli.run import run
from testbed.cli.score import score
from testbed.cli.sweep import sweep
from testbed.cli.train import train
from testbed.errors import InputError, RunError, ScenarioWarning

app = typer.Typer(
    help="Run edge-offloading policies in a simulator, on local gRPC workers or on Kubernetes.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(run)
app.command()(train)
app.command()(sweep)
app.command()(fidelity)
app.command()(report)
app.command()(manifests)
app.command()(fetch)
app.command()(policies)
app.command()(scenarios)
app.command()(schema)
app.command()(detect)
app.command()(score)


def main() -> None:
    usual = warnings.formatwarning

    def worded(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> str:
        return f"warning: {message}\n" if category is ScenarioWarning else usual(message, category, *place, **more)

    warnings.formatwarning = worded
    try:
        sys.exit(app(sys.argv[1:] or ["--help"], standalone_mode=False))
    except typer.TyperException as error:  # bad usage, as one line
        print(f"error: {error.format_message()}", file=sys.stderr)
        sys.exit(2)
    except (InputError, RunError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
