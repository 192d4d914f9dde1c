"""Folders of KITTI result files: written from detections, and read back beside their labels."""

from collections.abc import Iterator
from pathlib import Path

from testbed.data.kitti import find_texts
from testbed.data.labels import Label, format_results, is_sequence, read_labels, read_sequence
from testbed.data.scoring import Pair
from testbed.errors import InputError, RunError

LABEL_PLACES = ("training/label_2", "label_2", "training/label_02", "label_02", ".")
RESULT_PLACES = (".", "data")  # the development kit wants results under data/


def write_result(out: Path, name: str, cars: list[Label], *, tracking: bool) -> None:
    """One file for each frame. In the tracking layout, as with its labels, one for each sequence."""
    prefix = ""
    if tracking:
        name, _, frame = name.partition("/")
        prefix = f"{int(frame)} -1 "
    path = out / f"{name}.txt"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8", newline="\n") as file:
            file.write(format_results(cars, prefix))
    except OSError as error:
        raise RunError(f"{path}: cannot be written ({error.strerror})") from None


def find_files(label_dir: Path, result_dir: Path) -> tuple[dict[str, str], dict[str, str]]:
    """The label files and the result files, by stem."""
    labels, results = find_texts(label_dir, LABEL_PLACES), find_texts(result_dir, RESULT_PLACES)
    if labels.keys().isdisjoint(results):
        raise InputError(
            f"{result_dir}: no file has the name of one in {label_dir} (such as {min(labels)}.txt); "
            "name each result after its frame"
        )
    return labels, results


def read_pairs(labels: dict[str, str], results: dict[str, str]) -> Iterator[Pair]:
    """Each labelled frame in turn. One with no result file has no detections."""
    tracking = next((kind for kind in map(is_sequence, labels.values()) if kind is not None), False)
    for name, path in sorted(labels.items()):
        result = results.get(name)
        if tracking:
            truth, found = read_sequence(path), read_sequence(result, scored=True) if result else {}
            yield from ((truth.get(frame, []), found.get(frame, [])) for frame in truth.keys() | found)
        else:
            yield read_labels(path), read_labels(result, scored=True) if result else []
