"""What a pod sends home through the depot: its files as they grow, its progress, and how it ended."""

import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import monotonic, sleep
from typing import Literal, NoReturn

import msgspec
from msgspec import Struct

from testbed.errors import InputError, RunError
from testbed.kubernetes.objects import default_image
from testbed.kubernetes.transfer import Depot, Folder, Shelf, mirror
from testbed.recording import Progress, Watcher

STATES, RESULTS = "states", "results"
"""Folders of the depot."""
EXIT_CODES = {"done": 0, "failed": 1, "refused": 2, "interrupted": 130}
_EVERY_S = 1.0
_LAST_TRIES_S = 20.0


class State(Struct):
    version: Literal[1] = 1
    statuses: list[str] = []
    progress: Progress | None = None
    outcome: str | None = None
    """One of EXIT_CODES. Once it is set, all of the files are in the depot."""
    error: str = ""

    def raise_error(self) -> None:
        if self.error:
            raise (InputError if self.outcome == "refused" else RunError)(self.error)


def read_state(depot: Depot, name: str) -> State:
    content = Shelf(depot, STATES).read(name, 0)
    try:
        return msgspec.msgpack.decode(content, type=State) if content else State()
    except msgspec.DecodeError as error:
        raise RunError(f"the image is of another version of the testbed ({error}); build it again") from None


class Outbox(Watcher):
    def __init__(self, depot: Depot, name: str, log: Watcher) -> None:
        self.depot, self.name, self.log = depot, name, log
        self.folder = Path("/tmp", RESULTS, name)
        self.state = State()
        self._ended = threading.Event()

    def status(self, message: str) -> None:
        self.state.statuses.append(message)
        self.log.status(message)

    def progress(self, progress: Progress) -> None:
        self.state.progress = progress
        self.log.progress(progress)

    def carry(self, work: Callable[[], object]) -> NoReturn:
        """Do the pod's work, which fills `folder`, and exit. Deleting the pod is its Ctrl-C."""
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        courier = threading.Thread(target=self._keep_sending, daemon=True)
        courier.start()
        outcome, cause = "done", ""
        try:
            work()
        except KeyboardInterrupt:
            outcome = "interrupted"
        except (InputError, RunError) as error:
            outcome, cause = "refused" if isinstance(error, InputError) else "failed", _with_advice(str(error))
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        self._ended.set()
        courier.join()
        self.state.outcome, self.state.error = outcome, cause
        if cause:
            print(f"error: {cause}", file=sys.stderr)
        deadline_s = monotonic() + _LAST_TRIES_S
        while True:
            try:
                self._send()
                sys.exit(EXIT_CODES[outcome])
            except (RunError, OSError) as error:
                if monotonic() > deadline_s:
                    sys.exit(f"error: the results could not be kept: {error}")
                sleep(0.5)

    def _keep_sending(self) -> None:
        while not self._ended.wait(_EVERY_S):
            with suppress(RunError, OSError):  # the next round makes up for it
                self._send()

    def _send(self) -> None:
        mirror(Folder(self.folder), Shelf(self.depot, f"{RESULTS}/{self.name}"))
        Shelf(self.depot, STATES).write(self.name, 0, msgspec.msgpack.encode(self.state), 0)


def _with_advice(message: str) -> str:
    if "No module named 'torch'" in message or "[train]" in message:
        return f"{message}; in the cluster, use the image with torch: --image {default_image()}-torch"
    if "No module named" in message or "there is no policy" in message:
        return f"{message}; a pod has only the image's packages, so add yours to an image and name it with --image"
    return message
