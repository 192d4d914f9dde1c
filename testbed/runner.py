"""A request, carried out: each policy in turn, on one backend, into one run folder."""

from collections.abc import Callable

from testbed.interrupts import interruptible, undisturbed
from testbed.policy.player import Player
from testbed.recording import Recorder, Watcher
from testbed.request import Request
from testbed.results.folder import RunFolder, RunInfo
from testbed.results.run import Run


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the results so far."""

    def __init__(self, run: Run) -> None:
        self.run = run


@interruptible()
def execute(request: Request, watcher: Watcher | None = None) -> Run:
    # Policies start and traces are read first, so that a bad one is refused before any worker or folder exists.
    players = [Player(recipe, request.scenario, request.seed) for recipe in request.policies]
    Recorder(players[0], request.backend)
    if request.backend == "sim":
        return record(request, lambda folder: _simulate(players, folder, watcher))
    if request.backend == "kubernetes":
        from testbed.kubernetes.launch import launch

        return launch(request, watcher or Watcher())
    from testbed.backends.local import local_fleet
    from testbed.backends.session import prepare, run_live

    pool = prepare(request)
    with local_fleet(request.scenario, request.workload) as fleet:
        return record(request, lambda folder: run_live(request, players, fleet, pool, folder, watcher or Watcher()))


@interruptible()
def record(request: Request, play: Callable[[RunFolder], None]) -> Run:
    """Make the run folder, let `play` fill it, and mark it complete only if `play` returns."""
    scenario, labels = request.scenario, [recipe.label for recipe in request.policies]
    info = RunInfo(
        scenario=scenario.name,
        duration_s=scenario.duration_s,
        backend=request.backend,
        policies=labels,
        seed=request.seed,
    )
    with undisturbed():
        folder = RunFolder(request.out, info, scenario)
    try:
        play(folder)
        info.complete = True
        folder.save()
    except KeyboardInterrupt:
        raise Interrupted(Run(folder.path)) from None
    finally:
        folder.close()
    return Run(folder.path)


def _simulate(players: list[Player], folder: RunFolder, watcher: Watcher | None) -> None:
    for player in players:
        recorder = Recorder(player, "sim", folder, watcher)
        recorder.play()
        folder.keep(recorder.summary(), player.finish())
