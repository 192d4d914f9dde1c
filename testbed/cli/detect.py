"""`testbed detect`: run a workload on every frame of a folder."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from testbed.errors import InputError, RunError


def detect(
    dataset_dir: Annotated[Path, typer.Argument(help="A KITTI folder, or any folder of PNG or JPEG frames.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder for the result files.")],
    workload: Annotated[
        str, typer.Option(metavar="SPEC", help="detector, MODEL.onnx, FILE.py:FUNCTION or MODULE:FUNCTION.")
    ] = "detector",
) -> None:
    """Detect the cars in a folder of frames and write KITTI result files."""
    from rich.console import Console
    from rich.progress import track

    from edge_worker.workload import FrameError, WorkloadError, load_workload
    from testbed.data.kitti import open_dataset
    from testbed.data.labels import as_labels
    from testbed.data.results import write_result
    from testbed.results.folder import claim

    dataset = open_dataset(dataset_dir)
    try:
        work = load_workload(workload)
    except WorkloadError as error:
        raise InputError(f"--workload: {error}") from None
    claim(out, "detections")
    cars, unreadable = 0, 0
    console = Console(stderr=True)
    for name in track(dataset.names, "Detecting", console=console, transient=True, disable=not console.is_terminal):
        try:
            found = as_labels(work(dataset.read(name)))
        except FrameError as error:
            print(f"skipped {dataset.files[name]}: {error}", file=sys.stderr)
            unreadable += 1
            continue
        except WorkloadError as error:
            raise RunError(f"frame {name}: {error}; the results before it are in {out}") from None
        write_result(out, name, found, tracking=dataset.tracking)
        cars += len(found)
    print(f"{cars} detections in {len(dataset.files) - unreadable} frames, written to {out}")
    if unreadable:
        raise InputError(f"{dataset_dir}: {unreadable} of its frames could not be decoded; replace or remove them")
