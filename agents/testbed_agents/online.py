"""`dsso-online` and `td3-online`: the same policies, learning from their own outcomes as a run goes.

The orchestrator only acts and queues transitions. Another process does the updates and sends back new weights.
"""

import os
import subprocess
import sys
import weakref
from contextlib import suppress
from importlib.util import find_spec
from multiprocessing.connection import Connection, Pipe
from queue import SimpleQueue
from threading import Thread
from typing import Any

import msgspec
import numpy as np

from testbed import InputError, JobRecord, RunError, Setting, TaskRecord
from testbed_agents.dsso import Dsso
from testbed_agents.learned import Learned, Network
from testbed_agents.process import Action, State, Transition
from testbed_agents.td3 import Td3

EPSILON = 0.02
"""dsso's chance of a random choice."""
NOISE = 0.1
"""The standard deviation of td3's noise on log ratios."""
END = b""
"""Sent after the last transition. The updater answers with its last weights, and then with the same."""


def pack(transition: Transition) -> bytes:
    state, action, reward, following, steps = transition
    return msgspec.msgpack.encode((state.tobytes(), action.tolist(), reward, following.tobytes(), steps))


def unpack(message: bytes, columns: int) -> Transition:
    state, action, reward, following, steps = msgspec.msgpack.decode(message)
    state, following = (np.frombuffer(raw, np.float32).reshape(-1, columns) for raw in (state, following))
    return Transition(state, np.array(action), reward, following, steps)


class Updater:
    """The orchestrator's end of the updating process. `send` never blocks, and `network` is always the latest."""

    def __init__(self, agent: str, network: Network, seed: int) -> None:
        self.agent, self.network = agent, network
        self._outbox: SimpleQueue[Transition | None] = SimpleQueue()
        self._complete = False
        self._pipe, far = Pipe()
        # A fresh interpreter, since gRPC hangs after a fork. It ends when this end of the pipe closes.
        command = [sys.executable, "-P", "-m", "testbed_agents.training.updater", agent, str(seed), str(far.fileno())]
        with far:
            self.child = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[far.fileno()],
                env=os.environ | {"OMP_NUM_THREADS": "1"},
            )
        try:
            self._pipe.send_bytes(network.model)
            self._pipe.recv_bytes()  # it has imported torch, which would otherwise disturb the first seconds
        except (EOFError, OSError):
            raise self._lost() from None
        self._threads = [Thread(target=job, args=[self._pipe], daemon=True) for job in (self._write, self._read)]
        for thread in self._threads:
            thread.start()

    def send(self, transition: Transition | None) -> None:
        """None ends the process."""
        self._outbox.put(transition)

    def _write(self, pipe: Connection) -> None:
        with suppress(OSError):  # `close` reports it
            for transition in iter(self._outbox.get, None):
                pipe.send_bytes(pack(transition))
            pipe.send_bytes(END)

    def _read(self, pipe: Connection) -> None:
        with suppress(EOFError, OSError):
            for model in iter(pipe.recv_bytes, END):
                self.network = Network(model)
            self._complete = True

    def close(self) -> bytes:
        """Wait until every transition has been learned from, and return the weights."""
        self.send(None)
        for thread in self._threads:
            thread.join()
        self._pipe.close()
        self.child.wait()
        if not self._complete:
            raise self._lost()
        return self.network.model

    def _lost(self) -> RunError:
        return RunError(f"policy {self.agent}-online: its learning process ended with status {self.child.wait()}")


class _Online(Learned):
    def start(self, setting: Setting) -> None:
        for module in ("torch", "onnx"):
            if find_spec(module) is None:
                raise InputError(f"policy {self.agent}-online needs {module}: pip install '.[train]'")
        super().start(setting)
        self.rng = np.random.default_rng(setting.seed)
        self.updater = Updater(self.agent, self.network, setting.seed)
        weakref.finalize(self, self.updater.send, None)  # for callers that never ask for the weights

    def explored(self, action: Action, state: State) -> Action:
        raise NotImplementedError

    def decide(self, task: Any) -> Any:
        process = self.process
        state = process.observe(task)
        action = self.explored(self.updater.network(state), state)
        answer = process.answer(task, action)
        process.remember(task, state, action)
        return answer

    def task_done(self, task: TaskRecord) -> None:
        self.process.task_done(task)

    def job_done(self, job: JobRecord) -> None:
        self.process.job_done(job)
        for transition in self.process.transitions:
            self.updater.send(transition)
        self.process.transitions.clear()

    def finish(self) -> dict[str, bytes]:
        return {f"{self.agent}.onnx": self.updater.close()}


class DssoOnline(_Online, Dsso):
    """dsso, learning as it runs."""

    def explored(self, action: Action, state: State) -> Action:
        return self.rng.integers(len(state) - 1, size=1) if self.rng.random() < EPSILON else action


class Td3Online(_Online, Td3):
    """td3, learning as it runs."""

    def explored(self, action: Action, state: State) -> Action:
        weights = action * self.rng.lognormal(0, NOISE, len(action))
        ratios: Action = weights / weights.sum()
        return ratios
