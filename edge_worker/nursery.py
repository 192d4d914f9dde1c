"""Forks local workers, so that the libraries are imported once and a worker starts in a tenth of a second.

Standard input is a socket. Each message on it is a worker's name, with the socket that becomes that worker's
standard input. There the worker writes its process id, then its port or why it cannot start, a line each.
"""

import gc
import os
import signal
import socket
import sys
import threading
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from edge_worker.__main__ import one_thread_each, serve
from edge_worker.errors import WorkloadError
from edge_worker.limits import NAME_BYTES


def _exit_with_stdin() -> None:
    """The socket closes when the orchestrator dies, however it dies."""
    with suppress(OSError):
        os.read(0, 1)
    os._exit(0)


def _announce(news: object) -> None:
    with suppress(OSError):
        os.write(0, f"{news}\n".encode(errors="replace"))


def _become_worker(name: str, lifeline: int, workload: str) -> NoReturn:
    try:
        os.dup2(lifeline, 0)
        os.close(lifeline)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        with suppress(OSError):  # the name that ps and top show
            Path("/proc/self/comm").write_text(f"edge:{name}")
        _announce(os.getpid())
        threading.Thread(target=_exit_with_stdin, daemon=True).start()
        serve("127.0.0.1:0", workload, None, _announce)
    except WorkloadError as error:
        _announce(error)
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(1)


def main(workload: str, *folders: str) -> None:
    """`folders` are the orchestrator's import path, on which a user's workload may lie."""
    parent, control = os.getppid(), socket.socket(fileno=0)
    one_thread_each()
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    for module in ("edge_worker.server", "onnxruntime"):  # importing starts no thread, so forking stays safe
        import_module(module)
    sys.path += [folder for folder in folders if folder not in sys.path]
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the kernel reaps workers
    control.settimeout(0.5)
    while os.getppid() == parent:  # a process that a policy forked may keep the socket open
        try:
            name, lifelines, _, _ = socket.recv_fds(control, NAME_BYTES, 1)
        except TimeoutError:
            continue
        if not lifelines:
            break
        if not os.fork():
            _become_worker(name.decode().strip(), lifelines[0], workload)
        os.close(lifelines[0])
    os.killpg(os.getpid(), signal.SIGKILL)  # frozen workers too, and whatever a workload has started


if __name__ == "__main__":
    main(*sys.argv[1:])
