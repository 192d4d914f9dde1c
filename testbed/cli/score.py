"""`testbed score`: KITTI's 2D car AP of a folder of results."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from testbed.errors import InputError


def score(
    label_dir: Annotated[Path, typer.Argument(help="KITTI label files, or the dataset that holds them.")],
    result_dir: Annotated[Path, typer.Argument(help="Result files of the same names, with scores.")],
    iou: Annotated[float, typer.Option(help="The overlap above which a detection is a hit.")] = 0.7,
    missing_as_empty: Annotated[
        bool,
        typer.Option("--missing-as-empty", help="Count the cars of frames with no result file as missed."),
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score detections by KITTI's protocol: 2D car AP over 40 recall points, in percent."""
    from testbed.data.results import find_files, read_pairs
    from testbed.data.scoring import DIFFICULTIES, RECALL_STEPS, Evaluation

    if not 0 < iou < 1:
        raise InputError(f"--iou: {iou:g} is not between 0 and 1; KITTI uses 0.7 for cars")
    labels, results = find_files(label_dir, result_dir)
    if names := results.keys() - labels:
        _warn(f"left out {len(names)} result files with no label file, such as {min(names)}.txt")
    if (names := labels.keys() - results) and not missing_as_empty:
        _warn(
            f"left out {len(names)} label files with no result file, such as {min(names)}.txt; "
            "--missing-as-empty counts their cars as missed"
        )
        labels = {name: path for name, path in labels.items() if name in results}
    evaluation = Evaluation(read_pairs(labels, results), iou)
    if not evaluation.detected_cars:
        _warn("the results have no object of type Car")
    scores = {name: evaluation.score(name) for name in DIFFICULTIES}
    if few := [f"{name} has {score.cars}" for name, score in scores.items() if score.cars <= RECALL_STEPS]:
        _warn(f"KITTI's AP cannot reach 100 with {RECALL_STEPS} cars or fewer: {', '.join(few)}")
    if as_json:
        print(json.dumps({name: score.ap for name, score in scores.items()}))
        return
    print(f"Car AP at IoU {iou:g}, {evaluation.frames} frames")
    for name, result in scores.items():
        print(f"{name:<9}{result.ap:7.2f}  ({result.cars} cars)")


def _warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)
