"""Simulator cells spread over processes.

They are plain subprocesses: multiprocessing would import the caller's script again, which needs a main guard.
"""

import os
import selectors
import sys
from collections.abc import Generator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from subprocess import PIPE, Popen

import msgspec

from testbed import errors
from testbed.sweeps import worker
from testbed.sweeps.plan import Plan

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class _Process:
    def __init__(self) -> None:
        command = [sys.executable, "-P", "-m", worker.__name__]
        self.process = Popen(command, stdin=PIPE, stdout=PIPE, env=_ONE_THREAD | os.environ)
        assert self.process.stdin is not None
        assert self.process.stdout is not None
        self.orders, self.replies = self.process.stdin, self.process.stdout
        self.cell = -1

    def send(self, line: bytes) -> None:
        with suppress(BrokenPipeError):  # its death is reported when its replies end
            self.orders.write(line + b"\n")
            self.orders.flush()

    def assign(self, cell: int) -> None:
        self.cell = cell
        self.send(b"%d" % cell)

    def receive(self, plan: Plan) -> bytes:
        line = self.replies.readline()
        if not line.endswith(b"\n"):
            cell = plan.describe(plan.cells()[self.cell])
            raise errors.RunError(
                f"the process for the cell {cell} ended with status {self.process.wait()}; run the sweep again to "
                "resume, with fewer --workers if memory ran out"
            )
        if line.startswith(worker.FAILURE):
            kind, message = msgspec.json.decode(line.removeprefix(worker.FAILURE))
            raise getattr(errors, kind, errors.RunError)(message)
        return line

    def stop(self) -> None:
        self.process.kill()
        with suppress(BrokenPipeError), self.process:
            pass


def in_parallel(plan: Plan, folder: Path, cells: Sequence[int], workers: int) -> Generator[bytes]:
    """Finished cells as JSON, in the order in which they end. Closing the generator ends the processes."""
    waiting = iter(cells)
    briefing = msgspec.json.encode([plan, str(folder.absolute()), [str(entry) for entry in sys.path]])
    with ExitStack() as stack, selectors.DefaultSelector() as busy:
        processes = []
        for _ in range(min(workers, len(cells))):
            processes.append(_Process())
            stack.callback(processes[-1].stop)
        for process in processes:
            process.send(briefing)
            process.assign(next(waiting))
            busy.register(process.replies, selectors.EVENT_READ, process)
        while busy.get_map():
            for key, _ in busy.select():
                yield key.data.receive(plan)
                if (cell := next(waiting, None)) is None:
                    busy.unregister(key.fileobj)
                else:
                    key.data.assign(cell)
