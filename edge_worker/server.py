"""The gRPC service. Nothing in a request names a path or code: the workload is fixed when the worker starts."""

import asyncio
import hmac
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from time import process_time
from typing import Any

import grpc
import psutil
from google.protobuf.message import DecodeError
from grpc_health.v1 import health, health_pb2_grpc

from edge_worker.calibration import calibrate
from edge_worker.cgroup import cpu_limit, schedulable_cores
from edge_worker.errors import WorkloadError
from edge_worker.limits import MESSAGE_OPTIONS, TOKEN_KEY
from edge_worker.proto import worker_pb2 as pb
from edge_worker.proto.worker_pb2_grpc import WorkerServicer, add_WorkerServicer_to_server
from edge_worker.shift import BadOrders, Shift
from edge_worker.workload import Workload

Context = grpc.aio.ServicerContext[Any, Any]


class Worker(WorkerServicer):
    def __init__(self, workload: Workload) -> None:
        self._workload = workload

    async def Calibrate(self, request: pb.CalibrateRequest, context: Context) -> pb.Calibration:
        if not request.frames:
            await context.abort(grpc.StatusCode.INVALID_ARGUMENT, "calibration needs frames")
        thread = ThreadPoolExecutor(1)
        try:
            return await asyncio.wrap_future(thread.submit(calibrate, self._workload, request.frames))
        except WorkloadError as error:
            await context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
        finally:
            thread.shutdown(wait=False)

    async def Work(self, requests: AsyncIterator[pb.Orders], context: Context) -> None:
        # Otherwise the first reply and the status both try to carry it, and the call never ends if they race.
        await context.send_initial_metadata(())
        shift = Shift(self._workload)

        async def answer() -> None:
            while True:
                await context.write(await shift.replies())

        answering = asyncio.create_task(answer())
        try:
            async for orders in requests:
                shift.take(orders)
        except (BadOrders, DecodeError) as error:
            await context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
        finally:
            shift.close()
            answering.cancel()
            await asyncio.gather(answering, return_exceptions=True)

    async def GetStatus(self, request: pb.StatusRequest, context: Context) -> pb.Status:
        memory_bytes = psutil.Process().memory_info().rss
        status = pb.Status(cores=schedulable_cores(), memory_bytes=memory_bytes, cpu_s=process_time())
        if limit := cpu_limit():
            status.quota_cores, status.throttled_s = limit.cores, limit.throttled_s
            status.periods, status.throttled_periods = limit.periods, limit.throttled_periods
        return status


class _OwnRunOnly(grpc.aio.ServerInterceptor):
    """Refuses a call without the run's token before its message is read. Health checks are open."""

    def __init__(self, token: Callable[[], str]) -> None:
        self._token = token

    async def intercept_service(
        self, continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]], details: grpc.HandlerCallDetails
    ) -> Any:
        if not details.method.startswith("/grpc.health."):
            expected, shown = self._token(), dict(details.invocation_metadata or ()).get(TOKEN_KEY, "")
            if not (expected and hmac.compare_digest(str(shown).encode(), expected.encode())):
                return grpc.stream_stream_rpc_method_handler(_refuse)
        handler = await continuation(details)
        return _checked(handler) if handler and handler.unary_unary else handler


def _checked(handler: Any) -> Any:
    """Left to itself, grpc.aio never ends a unary call that has no message, and logs a traceback for a corrupt one."""

    async def answer(requests: AsyncIterator[Any], context: Any) -> Any:
        try:
            request = await anext(aiter(requests))
        except (StopAsyncIteration, DecodeError):
            await context.abort(grpc.StatusCode.INVALID_ARGUMENT, "the request is missing or corrupt")
        return await handler.unary_unary(request, context)

    return grpc.stream_unary_rpc_method_handler(answer, handler.request_deserializer, handler.response_serializer)


async def _refuse(requests: object, context: Any) -> None:
    await context.abort(grpc.StatusCode.UNAUTHENTICATED, "this worker belongs to another run")


async def start_server(address: str, workload: Workload, token: Callable[[], str]) -> tuple[grpc.aio.Server, int]:
    """A serving worker and its port. `token` is asked at each call; while it is empty, all work is refused."""
    # Without so_reuseport, no other process can bind the same port and take over connections.
    options = [*MESSAGE_OPTIONS, ("grpc.so_reuseport", 0)]
    server = grpc.aio.server(interceptors=[_OwnRunOnly(token)], options=options)
    add_WorkerServicer_to_server(Worker(workload), server)
    health_pb2_grpc.add_HealthServicer_to_server(health.aio.HealthServicer(), server)
    port = server.add_insecure_port(address)
    await server.start()
    return server, port
