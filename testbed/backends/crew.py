"""A fleet's workers, connected and calibrated."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from copy import copy
from typing import Any, TypeVar

from edge_worker.proto import worker_pb2 as pb
from testbed.backends.calibration import CpuModel
from testbed.backends.connection import Connection, complete, in_thread
from testbed.backends.dilation import choose_dilation
from testbed.backends.fleet import Fleet, WorkerLost, worker_names
from testbed.data.pool import Frame
from testbed.errors import RunError
from testbed.scenario.layout import TERMINALS_WORKER, lay_out
from testbed.scenario.schema import Scenario, repeated

T = TypeVar("T")
_CALIBRATION_S = 120.0
_RESTARTS = 2


class Crew:
    def __init__(self, fleet: Fleet, scenario: Scenario, pool: Sequence[Frame]) -> None:
        self.fleet, self.pool = fleet, pool
        self.names = worker_names(scenario)
        self.connections: dict[str, Connection] = {}
        self.models: dict[str, CpuModel] = {}
        """By worker. The servers on one node share theirs, which pools their measurements."""
        self.lead_s = 0.0005
        """How much early workers are told to run, so that replies reach the orchestrator when they are due."""
        self.cores: dict[str, float] = {}
        """Usable on each node."""
        self.shares: dict[str, float] = {}
        self.quotas: dict[str, float] = {}
        self.unsettled: set[str] = set()
        """Workers whose replacement has begun and not ended."""
        self.mishaps: list[tuple[str, str]] = []
        """Workers that were lost or frozen while no clock ran, and which of the two."""
        self._node_models: dict[str, CpuModel] = {}
        self._before: dict[str, pb.Status] = {}
        self._calibration_s = _CALIBRATION_S

    def assemble(self) -> None:
        """Calibration waits until every worker has started, and then leaves each node some idle time."""

        async def everyone() -> None:
            await asyncio.gather(*(self.insist(name, self._connect, self._kill) for name in self.names))
            turns = {node: asyncio.Semaphore(max(1, round(cores))) for node, cores in self.cores.items()}

            batches: dict[str, list[pb.Reply]] = defaultdict(list)

            async def in_turn(worker: str) -> None:
                node = self.connections[worker].node
                async with turns[node]:
                    found = await self.insist(worker, self._calibrate, self._restart)
                batches[self.connections[worker].node].extend(found)

            await asyncio.gather(*map(in_turn, self.names))
            self._node_models = {node: CpuModel(own) for node, own in batches.items()}
            self.models = {worker: self._model_for(worker) for worker in self.names}

        complete(everyone())
        # A worker that freezes while it calibrates again must not hold up its own replacement for long.
        self._calibration_s = min(_CALIBRATION_S, 10 + 200 * max(model.item_s for model in self.models.values()))

    def _model_for(self, worker: str) -> CpuModel:
        """A terminal's part mostly runs alone and a server's beside others, which costs a few percent more."""
        model = self._node_models[self.connections[worker].node]
        return copy(model) if worker == TERMINALS_WORKER else model

    async def insist(
        self, worker: str, step: Callable[[str], Awaitable[T]], renew: Callable[[str], Awaitable[None]]
    ) -> T:
        """Take a step before the clock starts, again with a renewed worker if this one is lost on the way."""
        for attempt in range(_RESTARTS + 1):
            try:
                if attempt:
                    await renew(worker)
                return await step(worker)
            except WorkerLost as error:
                self.mishaps.append((worker, error.kind))
                cause = str(error)
        raise RunError(f"{cause}, {_RESTARTS + 1} times in a row; check the workload and the free memory")

    async def _kill(self, worker: str) -> None:
        if worker in self.connections:
            await self.connections[worker].channel.close()
        await in_thread(self.fleet.replace, worker)

    async def _restart(self, worker: str) -> None:
        await self._kill(worker)
        await self._connect(worker)

    async def _connect(self, worker: str) -> None:
        endpoint = await in_thread(self.fleet.endpoint, worker)
        self.connections[worker] = connection = Connection(worker, endpoint, self.fleet.token)
        self._before[worker] = status = await connection.status(10.0, wait=not endpoint.reachable)
        if endpoint.node not in self.cores:
            self.cores[endpoint.node] = await in_thread(self.fleet.usable_cores, endpoint.node, status.cores)

    async def _calibrate(self, worker: str) -> Sequence[pb.Reply]:
        result = await self.connections[worker].calibrate([frame.data for frame in self.pool], self._calibration_s)
        return result.batches

    async def replace(self, worker: str) -> None:
        self.unsettled.add(worker)
        await self._restart(worker)
        batches = await self._calibrate(worker)
        self._node_models.setdefault(self.connections[worker].node, CpuModel(batches))
        self.models[worker] = model = self._model_for(worker)
        for batch in batches:
            model.observe(batch)
        if self.quotas:
            await in_thread(self.fleet.enforce, {worker: self.shares[worker]})
        self.unsettled.discard(worker)

    def dilation_for(self, scenario: Scenario, seed: int) -> float:
        nodes = {worker: connection.node for worker, connection in self.connections.items()}
        return choose_dilation(scenario, seed, self.models, nodes, self.cores)

    def enforce(self, scenario: Scenario, seed: int, dilation: float, headroom: bool = True) -> None:
        """Have each worker capped at what its lanes need at their fastest: share = f / (H x D)."""
        speeds_hz: dict[str, float] = defaultdict(float)
        for name, plan in lay_out(scenario, seed).slices.items():
            boost = max([1.0, *(f.factor or 1 for f in scenario.faults if (f.kind, f.target) == ("resize", name))])
            for server, speed_hz in plan.speeds_hz.items():
                speeds_hz[server] += speed_hz * boost
        if clocks := scenario.terminals.clock_ghz:
            speeds_hz[TERMINALS_WORKER] = 1e9 * sum(repeated(clocks, scenario.terminals.count))
        self.shares = {
            worker: speeds_hz[worker] * self.models[worker].item_s / (scenario.item_cycles * dilation)
            for worker in self.names
        }
        self.quotas = self.fleet.enforce(self.shares, headroom)
        self._before.update(self.statuses())

    def statuses(self) -> dict[str, pb.Status]:
        """Of the workers that answer."""

        async def ask(worker: str) -> pb.Status | None:
            try:
                return None if worker in self.unsettled else await self.connections[worker].status()
            except RunError:
                return None

        async def everyone() -> list[pb.Status | None]:
            return await asyncio.gather(*map(ask, self.names))

        return {name: status for name, status in zip(self.names, complete(everyone()), strict=True) if status}

    def describe(self) -> dict[str, dict[str, Any]]:
        """For run.json. Throttling and CPU time count from when the quotas were set."""
        facts: dict[str, dict[str, Any]] = {
            worker: {
                "node": self.connections[worker].node,
                "node_cores": self.cores[self.connections[worker].node],
                "harness_cpu_s": self.models[worker].harness_s,
                "item_cpu_s": self.models[worker].item_s,
                "yardstick_s": self.models[worker].yardstick_s,
                "share_cores": self.shares[worker],
                "asked_quota_cores": self.quotas.get(worker),
            }
            for worker in self.names
        }
        for worker, status in self.statuses().items():
            facts[worker]["quota_cores"] = status.quota_cores if status.HasField("quota_cores") else None
            facts[worker]["memory_mb"] = status.memory_bytes / 1e6
            for key in ("cpu_s", "periods", "throttled_periods", "throttled_s"):
                facts[worker][key] = getattr(status, key) - getattr(self._before[worker], key)
        return facts

    def close(self) -> None:
        async def everyone() -> None:
            await asyncio.gather(*(connection.channel.close() for connection in self.connections.values()))

        complete(everyone())
