"""The Python API where an event loop already runs, as in a Jupyter cell: the same call, with no await."""

import asyncio

import testbed


async def cell() -> None:
    for backend in ("sim", "local"):
        run = testbed.run("hsr", "water-filling", backend=backend, duration=2)
        print(run.summary[["backend", "jobs", "latency_mean_s", "trusted"]].to_string(header=False, index=False))


asyncio.run(cell())
