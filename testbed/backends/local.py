"""Workers as processes on loopback. They need no privilege, and exit by themselves when this process is gone."""

import os
import secrets
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from time import monotonic

import psutil

from edge_worker.cgroup import cpu_limit
from edge_worker.limits import NAME_BYTES, TOKEN_VARIABLE
from testbed.backends.fleet import Endpoint, WorkerLost, worker_names
from testbed.errors import InputError, RunError
from testbed.interrupts import undisturbed
from testbed.scenario.schema import Scenario

MAX_WORKERS = 256
_WORKER_BYTES = 70e6
_START_S = 120.0


class _Nursery:
    """The process that forks workers. They are all in its process group, which also keeps Ctrl-C from them."""

    def __init__(self, workload: str, token: str) -> None:
        self.control, theirs = socket.socketpair()
        # -P keeps the user's own files from shadowing a library.
        command = [sys.executable, "-P", "-m", "edge_worker.nursery", workload, *map(str, sys.path)]
        environment = os.environ | {TOKEN_VARIABLE: token}
        with theirs:
            self.child = subprocess.Popen(command, stdin=theirs.fileno(), stdout=2, env=environment, process_group=0)
        self.process = psutil.Process(self.child.pid)

    def close(self) -> None:
        with suppress(OSError):
            os.killpg(self.child.pid, signal.SIGKILL)
        self.child.wait()
        self.control.close()


class _Instance:
    """One life of a worker."""

    def __init__(self, name: str, nursery: _Nursery) -> None:
        self.name, self.nursery = name, nursery
        self.process: psutil.Process | None = None
        self._lines, self._reading = b"", threading.Lock()
        self._lifeline, theirs = socket.socketpair()
        self._lifeline.settimeout(0.5)
        with theirs, suppress(OSError):  # if the nursery is dead, the lifeline closes and this counts as lost
            socket.send_fds(nursery.control, [name.encode().ljust(NAME_BYTES)], [theirs.fileno()])

    def port(self) -> int:
        deadline_s = monotonic() + _START_S
        with self._reading:
            while self._lines.count(b"\n") < 2:
                if monotonic() > deadline_s:
                    raise RunError(f"worker {self.name} did not start within {_START_S:g} s")
                try:
                    self._listen()
                except (OSError, psutil.Error):
                    raise WorkerLost(self.name, "lost") from None
        news = self._lines.decode(errors="replace").split("\n")[1]
        if not news.isdigit():
            raise RunError(f"worker {self.name}: {news}")
        return int(news)

    def _listen(self) -> None:
        try:
            if not (news := self._lifeline.recv(4096)):
                raise WorkerLost(self.name, "lost")
        except TimeoutError:
            if (awaited := self.process or self.nursery.process).status() == psutil.STATUS_STOPPED:
                awaited.kill()
                raise WorkerLost(self.name, "frozen") from None
        else:
            self._lines += news
            self.process = self.process or psutil.Process(int(self._lines.split()[0]))

    def kill(self) -> None:
        with suppress(OSError):
            self._lifeline.shutdown(socket.SHUT_RDWR)
        with self._reading, suppress(psutil.Error):
            self._lifeline.close()
            if self.process:
                self.process.kill()


class LocalFleet:
    """A worker starts when its endpoint is first asked for."""

    def __init__(self, workload: str) -> None:
        self.token = secrets.token_urlsafe(32)
        self.workload = workload
        self._nurseries: list[_Nursery] = []
        self._instances: dict[str, _Instance] = {}
        self._lock = threading.Lock()
        self._closed = False

    def endpoint(self, worker: str) -> Endpoint:
        with self._lock:
            instance = self._instances.get(worker) or self._start(worker)
        return Endpoint(f"127.0.0.1:{instance.port()}", "local", reachable=True)

    def replace(self, worker: str) -> None:
        with self._lock:
            if old := self._instances.pop(worker, None):
                old.kill()
            self._start(worker)

    def _start(self, worker: str) -> _Instance:
        if self._closed:
            raise RunError("the run is over")
        try:
            if not self._nurseries or self._nurseries[-1].process.status() == psutil.STATUS_ZOMBIE:
                self._nurseries.append(_Nursery(self.workload, self.token))
            self._instances[worker] = _Instance(worker, self._nurseries[-1])
        except OSError as error:
            raise RunError(f"cannot start worker {worker}: {error.strerror}") from None
        return self._instances[worker]

    def enforce(self, shares: Mapping[str, float], headroom: bool = True) -> dict[str, float]:
        """Pacing alone holds local workers to their shares."""
        return {}

    def troubles(self) -> list[str]:
        return []

    def usable_cores(self, node: str, schedulable: int) -> float:
        limit = cpu_limit()
        return min(schedulable, limit.cores) if limit else schedulable

    def close(self) -> None:
        with undisturbed(), self._lock:
            self._closed = True
            for instance in self._instances.values():
                instance.kill()
            # While the nursery lives it reaps them, which a container's first process may never do.
            psutil.wait_procs([one.process for one in self._instances.values() if one.process], timeout=1)
            for nursery in self._nurseries:
                nursery.close()


@contextmanager
def local_fleet(scenario: Scenario, workload: str) -> Iterator[LocalFleet]:
    names = worker_names(scenario)
    room = min(MAX_WORKERS, int(psutil.virtual_memory().available / _WORKER_BYTES))
    if len(names) > room:
        raise InputError(
            f"{len(names)} workers, where this machine has room for {room}; use --backend sim or kubernetes"
        )
    with closing(LocalFleet(workload)) as fleet:
        yield fleet
