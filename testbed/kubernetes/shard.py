"""One pod of a sweep's Indexed Job: DEPOT_ADDRESS SHARDS."""

import json
import os
import sys
from pathlib import Path

from edge_worker.limits import TOKEN_VARIABLE
from testbed.kubernetes.objects import INPUTS
from testbed.kubernetes.outbox import Outbox
from testbed.kubernetes.transfer import Folder, Shelf, direct, mirror
from testbed.recording import Watcher
from testbed.sweeps.cells import run_shard

DONE = "done.json"
"""Beside the inputs: the cells that earlier attempts finished."""


def main(address: str, shards: str) -> None:
    depot, inputs, shard = (
        direct(address, os.environ.pop(TOKEN_VARIABLE)),
        Path(INPUTS),
        os.environ["JOB_COMPLETION_INDEX"],
    )
    mirror(Shelf(depot, "inputs"), Folder(inputs))
    # A pod that replaces a lost one must not write into its file.
    outbox = Outbox(depot, f"shard-{shard}-{os.urandom(4).hex()}", Watcher())

    def work() -> None:
        outbox.folder.mkdir(parents=True)
        with (outbox.folder / "cells.jsonl").open("ab") as file:
            for line in run_shard(inputs, int(shard), int(shards), set(json.loads((inputs / DONE).read_bytes()))):
                file.write(line + b"\n")
                file.flush()

    outbox.carry(work)


if __name__ == "__main__":
    main(*sys.argv[1:])
