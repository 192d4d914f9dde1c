"""Workers as processes on loopback. They need no privilege, and exit by themselves when this process is gone."""

import os
import secrets
import select
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import psutil

from edge_worker.cgroup import cpu_limit
from edge_worker.limits import TOKEN_VARIABLE
from testbed.backends.fleet import Endpoint, worker_names
from testbed.errors import InputError, RunError
from testbed.scenario.schema import Scenario

MAX_WORKERS = 256
_WORKER_BYTES = 70e6
_START_S = 120.0


class LocalFleet:
    def __init__(self, workload: str) -> None:
        self.token = secrets.token_urlsafe(32)
        self.workload = workload
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self._endpoints: dict[str, Endpoint] = {}
        self._lock = threading.Lock()
        self._closed = False

    def endpoint(self, worker: str) -> Endpoint:
        if worker not in self._endpoints:
            process = self.processes[worker]
            assert process.stdout is not None
            poll = select.poll()
            poll.register(process.stdout, select.POLLIN)
            if not poll.poll(_START_S * 1000):
                raise RunError(f"worker {worker} did not start within {_START_S:g} s")
            if not (port := process.stdout.readline()):
                raise RunError(f"worker {worker} exited with code {process.wait()} before it served")
            self._endpoints[worker] = Endpoint(f"127.0.0.1:{int(port)}", "local")
        return self._endpoints[worker]

    def replace(self, worker: str) -> None:
        with self._lock:
            if self._closed:
                raise RunError("the run is over")
            self._endpoints.pop(worker, None)
            if worker in self.processes:
                _end(self.processes[worker])
            # -P keeps the user's own files from shadowing a library. Its own process group keeps Ctrl-C away.
            self.processes[worker] = subprocess.Popen(
                [sys.executable, "-P", "-m", "edge_worker", f"--workload={self.workload}", "--exit-with-stdin"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {TOKEN_VARIABLE: self.token},
                process_group=0,
            )

    def enforce(self, shares: Mapping[str, float], headroom: bool = True) -> dict[str, float]:
        """Pacing alone holds local workers to their shares."""
        return {}

    def troubles(self) -> list[str]:
        return []

    def usable_cores(self, node: str, schedulable: int) -> float:
        limit = cpu_limit()
        return min(schedulable, limit.cores) if limit else schedulable

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self.processes.values():
                process.kill()
            for process in self.processes.values():
                _end(process)


def _end(process: subprocess.Popen[bytes]) -> None:
    with process:  # closes its pipes and reaps it
        process.kill()


@contextmanager
def local_fleet(scenario: Scenario, workload: str) -> Iterator[LocalFleet]:
    names = worker_names(scenario)
    room = min(MAX_WORKERS, int(psutil.virtual_memory().available / _WORKER_BYTES))
    if len(names) > room:
        raise InputError(
            f"{len(names)} workers, where this machine has room for {room}; use --backend sim or kubernetes"
        )
    fleet = LocalFleet(workload)
    try:
        for name in names:
            fleet.replace(name)
        yield fleet
    finally:
        fleet.close()
