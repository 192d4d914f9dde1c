"""Every benchmark beside its peer: python benchmarks/run.py [NAME...]. Run nothing else meanwhile."""

import importlib
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from typing import Any

NAMES = ("simulator", "agents", "frame", "harness", "commands")


def measure(name: str) -> list[dict[str, Any]]:
    return importlib.import_module(name).measure()


def main() -> None:
    names = sys.argv[1:] or NAMES
    if unknown := set(names) - set(NAMES):
        sys.exit(f"there is no benchmark {unknown.pop()}; choose from {', '.join(NAMES)}")
    print("| What | Ours | Peer or limit | Ratio | Target | |\n|---|---|---|---|---|---|")
    for name in names:
        # A process for each, so that one's imports and threads do not weigh on the next.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            for row in pool.submit(measure, name).result():
                line = "| {what} | {ours:.3g} {unit} | {peer:.3g} {unit} | {ratio:.2f}x | {target:g}x |".format(**row)
                print(line, "met |" if row["ratio"] >= row["target"] else "**missed** |", flush=True)


if __name__ == "__main__":
    main()
