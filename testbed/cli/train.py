"""`testbed train`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Annotated

import typer
from typer import Argument, Option

from testbed.cli import options as o
from testbed.errors import InputError
from testbed.trainers import Order, Standing, trainer_of

_LOG_EVERY_S = 10.0


def _line(standing: Standing) -> str:
    reward = "" if standing.reward is None else f", mean reward {standing.reward:.3f}"
    return f"{standing.steps:,} steps{reward}"


@contextmanager
def _showing(agent: str) -> Iterator[Callable[[Standing], None]]:
    """A bar on a terminal, and otherwise a line now and then."""
    from rich.progress import Progress

    from testbed.display.summary import plain_console

    console = plain_console(stderr=True)
    bar = Progress(console=console, transient=True, refresh_per_second=3)
    row = bar.add_task(agent, total=1)
    period_s, shown_s, latest = 0.2 if console.is_terminal else _LOG_EVERY_S, monotonic(), None

    def show(standing: Standing) -> None:
        nonlocal shown_s, latest
        latest = standing
        if monotonic() - shown_s >= period_s:
            shown_s = monotonic()
            bar.update(row, completed=standing.progress, description=f"{agent}: {_line(standing)}")
            if not console.is_terminal:
                console.print(f"{agent}: {standing.progress:.0%}, {_line(standing)}")

    try:
        if console.is_terminal:
            bar.start()
        yield show
    except KeyboardInterrupt:
        if latest:
            console.print(f"Stopped. Go on with: testbed train {agent} --out {latest.weights.parent} --resume")
        raise typer.Exit(130) from None
    finally:
        bar.live.stop()


def train(
    agent: Annotated[str, Argument(metavar="AGENT", help="dsso, td3, dsso-paper or td3-paper.")],
    scenario: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="Train on this alone [default: many for dsso and td3; the paper's own]."),
    ] = None,
    slices: o.Slices = None,
    vcpu: o.Vcpu = None,
    servers: o.Servers = None,
    load: o.Load = None,
    settings: o.Settings = None,
    duration: Annotated[float | None, Option(metavar="SECONDS", help="Emulated length of an episode.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="The same seed gives the same weights [default: 0].")] = None,
    steps: Annotated[int | None, Option(metavar="N", help="Decisions to train on [default: as shipped].")] = None,
    episodes: Annotated[int | None, Option(metavar="N", help="Episodes to train on, in place of --steps.")] = None,
    learning_rate: Annotated[float | None, Option(metavar="RATE", help="Adam's; for TD3, the actor's.")] = None,
    hyper: Annotated[list[str] | None, Option(metavar="KEY=VALUE", help="Change any hyperparameter.")] = None,
    out: o.Out = None,
    resume: Annotated[bool, Option("--resume", help="Go on from the checkpoint in --out.")] = False,
) -> None:
    """Train an agent in the simulator."""
    from testbed.results.folder import check_free
    from testbed.scenario.loading import parse_settings

    if steps is not None and episodes is not None:
        raise InputError("give --steps or --episodes, not both")
    for flag, value, least in (("seed", seed, 0), ("steps", steps, 1), ("episodes", episodes, 1)):
        if value is not None and not least <= value < 2**63:
            raise InputError(f"{flag}: {value} is not between {least} and 2^63")
    if out and not resume and (out / "training.json").exists():
        raise InputError(f"{out} holds an earlier training; add --resume to go on with it, or name a new folder")
    if not resume:
        check_free(out)
    flags = {"slices": slices, "vcpu": vcpu, "servers": servers, "load": load, "duration": duration}
    changes = parse_settings(settings or []) | {key: value for key, value in flags.items() if value is not None}
    for assignment in hyper or []:
        if "=" not in assignment:
            raise InputError(f"--hyper {assignment}: expected KEY=VALUE, such as batch=128")
    tuned = parse_settings(hyper or []) | ({} if learning_rate is None else {"learning_rate": learning_rate})
    agent = agent.lower()
    trainer = trainer_of(agent)
    with _showing(agent) as show:
        end = trainer(Order(agent, scenario, changes, seed, steps, episodes, tuned, out, resume), show)
    print(f"Trained {agent} for {end.episodes:,} episodes: {_line(end)}.\nRun it with --policy {agent}@{end.weights}")
