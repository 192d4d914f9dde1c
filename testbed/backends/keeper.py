"""Keeps a stream open to each worker through one policy's run, replacing workers as need be."""

import asyncio
from collections.abc import Callable, Sequence

from edge_worker.proto import worker_pb2 as pb
from testbed.backends.connection import Stream, complete, io_loop
from testbed.backends.crew import Crew
from testbed.backends.trust import Audit
from testbed.errors import RunError

_RETRY_S = 0.5


class Keeper:
    """The callbacks run on the I/O thread."""

    def __init__(
        self,
        crew: Crew,
        audit: Audit,
        on_replies: Callable[[Stream, float, Sequence[pb.Reply]], None],
        on_lost: Callable[[Stream, str], None],
        on_found: Callable[[Stream, str], None],
    ) -> None:
        self._crew, self._audit = crew, audit
        self._on_replies, self._on_lost, self._on_found = on_replies, on_lost, on_found
        self._repairs: set[asyncio.Task[None]] = set()
        self._streams: dict[str, Stream] = {}

    def start(self) -> dict[str, Stream]:
        crew = self._crew

        async def resume(worker: str) -> Stream:
            if worker in crew.unsettled:  # the last policy's run ended while it was down
                await crew.replace(worker)
            return await self._open(worker)

        async def everyone() -> list[Stream]:
            return await asyncio.gather(*(crew.insist(name, resume, crew.replace) for name in crew.names))

        return {stream.worker: stream for stream in complete(everyone())}

    def stop(self) -> None:
        async def close_all() -> None:
            for task in self._repairs:
                task.cancel()
            for stream in self._streams.values():
                stream.close()

        complete(close_all())

    def replace(self, stream: Stream, why: str) -> None:
        """Kill its worker. `on_found` gets a stream to the next one, once that is calibrated."""

        def begin() -> None:
            stream.close()
            self._crew.unsettled.add(stream.worker)
            task = asyncio.create_task(self._repair(stream.worker, why))
            self._repairs.add(task)
            task.add_done_callback(self._repairs.discard)

        io_loop().call_soon_threadsafe(begin)

    async def _open(self, worker: str) -> Stream:
        self._streams[worker] = stream = Stream(self._crew.connections[worker], self._on_replies, self._on_lost)
        await stream.open()
        return stream

    async def _repair(self, worker: str, why: str) -> None:
        while True:
            try:
                await self._crew.replace(worker)
                return self._on_found(await self._open(worker), why)
            except RunError as error:
                self._audit.failed(worker, f"an attempt to replace it failed: {error}")
                await asyncio.sleep(_RETRY_S)
