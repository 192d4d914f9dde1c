"""`python -m edge_worker`: one emulated edge server. It prints its port once it serves."""

import argparse
import asyncio
import gc
import os
import selectors
import signal
import sys
from collections.abc import Callable
from pathlib import Path

from edge_worker.errors import WorkloadError
from edge_worker.limits import TOKEN_VARIABLE
from edge_worker.scheduling import PROMPT_SLICE_S, SWITCH_INTERVAL_S, ask_for_slice


def one_thread_each() -> None:
    """Before numpy or a user's torch is imported: they size their pools from the host, not from the quota."""
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"


def serve(listen: str, spec: str, token_file: Path | None, announce: Callable[[int], object]) -> None:
    from edge_worker.server import start_server
    from edge_worker.workload import load_workload

    given = os.environ.pop(TOKEN_VARIABLE, "")

    def token() -> str:
        return token_file.read_text().strip() if token_file and token_file.exists() else given

    async def until_killed() -> None:
        server, port = await start_server(listen, load_workload(spec), token)
        gc.freeze()
        announce(port)
        await server.wait_for_termination()

    sys.setswitchinterval(SWITCH_INTERVAL_S)
    ask_for_slice(PROMPT_SLICE_S)
    # select() takes timeouts in microseconds, where epoll rounds them up to a millisecond.
    with asyncio.Runner(loop_factory=lambda: asyncio.SelectorEventLoop(selectors.SelectSelector())) as runner:
        runner.run(until_killed())


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m edge_worker", description=__doc__)
    parser.add_argument("--listen", default="127.0.0.1:0", help="HOST:PORT; port 0 takes a free one")
    parser.add_argument("--workload", default="detector", help="detector, an ONNX file, or FILE.py:function")
    parser.add_argument("--token-file", type=Path, help=f"holds the run's token, in place of ${TOKEN_VARIABLE}")
    arguments = parser.parse_args()

    one_thread_each()
    for number in (signal.SIGTERM, signal.SIGINT):  # as a container's first process it has no default
        signal.signal(number, lambda *_: os._exit(0))
    stdout = os.dup(1)
    os.dup2(2, 1)  # whatever a user's workload prints must not be taken for the port
    try:
        serve(arguments.listen, arguments.workload, arguments.token_file, lambda port: os.write(stdout, b"%d\n" % port))
    except WorkloadError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
