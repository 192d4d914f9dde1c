"""`testbed policies`, `testbed scenarios` and `testbed schema`."""

import json
from typing import Annotated

from typer import Argument


def policies() -> None:
    """List the policies that --policy knows by name."""
    from inspect import getdoc

    from testbed.errors import InputError
    from testbed.policy.loading import recipe_of, registered

    rows = []
    for name in registered():
        try:
            recipe = recipe_of(name)
        except InputError as error:  # one package's broken plug-in must not hide the rest
            rows.append(("unusable", name, str(error)))
        else:
            about = (getdoc(recipe.pieces[0].kind) or "").split("\n\n")[0]
            rows.append(("placement" if recipe.placement else "split", name, " ".join(about.split())))
    _list(("name", "kind", "decides by"), [(name, kind, about) for kind, name, about in sorted(rows)])
    print("\nJoin a placement and a split with +. Your own is FILE.py:Class.")


def scenarios(
    name: Annotated[str | None, Argument(metavar="[NAME|FILE]", help="Print this one with every key.")] = None,
) -> None:
    """List the scenarios, or print one to start from."""
    from testbed.scenario import load_scenario, shipped_scenarios
    from testbed.scenario.describing import commented

    if name is None:
        _list(("name", "description"), [(one, load_scenario(one).description) for one in sorted(shipped_scenarios())])
        print("\nStart your own with: testbed scenarios NAME > mine.yaml")
    else:
        print(commented(load_scenario(name)), end="")


def schema() -> None:
    """Print the JSON Schema of scenario files, for editors."""
    from testbed.scenario.describing import json_schema

    print(json.dumps(json_schema(), indent=2))


def _list(titles: tuple[str, ...], rows: list[tuple[str, ...]]) -> None:
    from rich.table import Column, Table

    from testbed.display.summary import plain_console

    table = Table(*(Column(title, no_wrap=title != titles[-1]) for title in titles), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    plain_console().print(table)
