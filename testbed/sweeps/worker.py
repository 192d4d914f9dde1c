"""A simulator process. It reads a plan and then cell numbers from stdin, and exits as soon as stdin closes."""

import os
import signal
import sys
from pathlib import Path
from queue import SimpleQueue
from threading import Thread

FAILURE = b"!"
"""Starts a line that holds the kind of an error and its message."""


def _listen(lines: SimpleQueue[bytes]) -> None:
    with os.fdopen(os.dup(0), "rb") as orders:
        for line in orders:
            lines.put(line)
    os._exit(0)  # the parent is done or dead, and the main thread may be deep in a long cell


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a policy prints must not be taken for a reply
    lines: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_listen, args=(lines,), daemon=True).start()

    import msgspec

    from testbed.errors import InputError, RunError
    from testbed.sweeps.cells import Simulator
    from testbed.sweeps.plan import Plan

    plan, folder, search_path = msgspec.json.decode(lines.get(), type=tuple[Plan, str, list[str]])
    sys.path += [entry for entry in search_path if entry not in sys.path]
    simulator = None
    while True:
        index = int(lines.get())
        try:
            simulator = simulator or Simulator(plan, plan.recipes(), Path(folder))
            reply = simulator.run(index)
        except (InputError, RunError) as error:
            reply = FAILURE + msgspec.json.encode([type(error).__name__, str(error)])
        sys.stdout.flush()
        replies.write(reply + b"\n")
        replies.flush()


if __name__ == "__main__":
    main()
