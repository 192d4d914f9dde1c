"""A live run from end to end, on any fleet."""

import gc
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, redirect_stdout
from itertools import islice

from edge_worker.errors import WorkloadError
from edge_worker.limits import MAX_LANES
from edge_worker.scheduling import PROMPT_SLICE_S, SWITCH_INTERVAL_S, ask_for_slice
from testbed.backends.crew import Crew
from testbed.backends.fleet import Fleet
from testbed.backends.frames import frame_count, oversize
from testbed.backends.live import LiveBackend
from testbed.backends.trust import Audit
from testbed.data.pool import Frame, build_pool
from testbed.errors import InputError
from testbed.policy.player import Player
from testbed.recording import Recorder, Watcher
from testbed.request import Request
from testbed.results.folder import RunFolder
from testbed.results.records import FaultRecord, JobRecord
from testbed.results.summary import Summary
from testbed.scenario.layout import lay_out
from testbed.world.jobs import Job, generate_jobs
from testbed.world.mobility import movement_of

_FORESEEN_JOBS = 100_000


def prepare(request: Request) -> list[Frame]:
    """The pool of frames. Whatever is wrong with the inputs of a live run shows here, before any worker starts."""
    scenario = request.scenario
    if scenario.terminals.clock_ghz and scenario.terminals.count > MAX_LANES:
        raise InputError(f"terminals.count: a live run holds {MAX_LANES} terminals with CPUs; use --backend sim")
    pool = build_pool(request.dataset, scenario.work.item_mbit * 1e6, request.seed)
    if cause := oversize(frame_count(_largest_part(request)), max(len(frame.data) for frame in pool)):
        raise InputError(cause)
    if request.workload != "detector":
        from edge_worker.workload import load_workload

        try:
            with redirect_stdout(sys.stderr):  # --json has standard output to itself
                load_workload(request.workload)(pool[0].data)
        except WorkloadError as error:
            raise InputError(str(error)) from None
    return pool


def _largest_part(request: Request) -> float:
    """In frames. Any policy may send a task whole."""
    scenario, seed = request.scenario, request.seed
    jobs = islice(generate_jobs(scenario, seed, movement_of(scenario, seed)), _FORESEEN_JOBS)
    items = max((max(job.items) for job in jobs), default=0.0)
    if scenario.background:
        fastest_hz = max(max(plan.speeds_hz.values()) for plan in lay_out(scenario, seed).slices.values())
        items = max(items, 1 + scenario.background.share * scenario.jobs.slot_s * fastest_hz / scenario.item_cycles)
    return items


@contextmanager
def assembled(request: Request, fleet: Fleet, pool: Sequence[Frame], watcher: Watcher) -> Iterator[Crew]:
    with closing(Crew(fleet, request.scenario, pool)) as crew:
        watcher.status(f"Starting and calibrating {len(crew.names)} workers")
        crew.assemble()
        yield crew


@contextmanager
def running(backend: LiveBackend) -> Iterator[None]:
    """The clock runs, and this process is set up to keep time."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    ask_for_slice(PROMPT_SLICE_S)
    gc.freeze()  # a full collection over the imported libraries takes tens of milliseconds
    try:
        backend.start()
        yield
    finally:
        backend.stop()
        gc.unfreeze()
        ask_for_slice(0)
        sys.setswitchinterval(interval)


def play_live(
    backend: LiveBackend,
    player: Player,
    backend_name: str,
    automatic: float,
    folder: RunFolder | None = None,
    watcher: Watcher | None = None,
    jobs: Iterator[Job] | None = None,
) -> Summary:
    """One policy. `automatic` is the dilation that the host needs, for the advice if the run is not trusted."""
    crew, checks = backend.crew, backend.audit

    def on_records(jobs: list[JobRecord], faults: list[FaultRecord]) -> None:
        backend.frames.count(jobs)
        checks.faults(faults)
        for trouble in crew.fleet.troubles():  # written with the next tick's records
            system.records.append(FaultRecord(system.clock.now_s, "cluster", trouble, True, False))

    recorder = Recorder(player, backend_name, folder, watcher, backend, backend.dilation, on_records, jobs)
    system = recorder.engine.system
    with running(backend):
        while crew.mishaps:
            worker, kind = crew.mishaps.pop(0)
            system.records += [FaultRecord(0.0, kind, worker, begins, False) for begins in (True, False)]
        recorder.play()
    recorder.flush()  # the troubles that the last tick found
    checks.faults(system.records)
    summary = recorder.summary()
    summary.distrust = checks.verdict(backend.dilation, automatic, recorder.tally.energy_j)
    summary.trusted = not summary.distrust
    summary.on_time_ap = backend.frames.on_time_ap()
    if folder and not folder.info.summaries:
        for name, content in backend.frames.samples().items():
            folder.write(name, content)
    return summary


def run_live(
    request: Request,
    players: Sequence[Player],
    fleet: Fleet,
    pool: Sequence[Frame],
    folder: RunFolder,
    watcher: Watcher,
) -> None:
    """Every policy in turn, at one dilation."""
    scenario, info = request.scenario, folder.info
    info.dataset, info.workload = str(request.dataset or "synthetic"), request.workload
    with assembled(request, fleet, pool, watcher) as crew:
        automatic = crew.dilation_for(scenario, request.seed)
        info.dilation = dilation = request.dilation or automatic
        crew.enforce(scenario, request.seed, dilation)
        info.workers = crew.describe()
        folder.save()
        watcher.status(f"Dilation {dilation:g}: {scenario.duration_s * dilation:g} s of wall time for each policy")
        for player in players:
            backend = LiveBackend(crew, dilation, scenario.work.pacing == "measured", Audit())
            summary = play_live(backend, player, request.backend, automatic, folder, watcher)
            info.workers = crew.describe()
            folder.keep(summary, player.finish())
