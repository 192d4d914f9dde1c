"""Folders of KITTI result files: written from detections, and read back beside their labels."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from testbed.data.kitti import find_texts
from testbed.data.labels import Label, format_results, is_sequence, read_labels, read_sequence
from testbed.errors import InputError, RunError

LABEL_PLACES = ("training/label_2", "label_2", "training/label_02", "label_02", ".")
RESULT_PLACES = (".", "data")  # the development kit wants results under data/


@dataclass
class Paired:
    """The labels and results of the same frames, and the names of files that have no partner."""

    labels: list[list[Label]] = field(default_factory=list)
    results: list[list[Label]] = field(default_factory=list)
    without_result: list[str] = field(default_factory=list)
    without_label: list[str] = field(default_factory=list)


def create_folder(out: Path) -> None:
    try:
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            raise InputError(f"{out}: already exists and is not an empty folder; choose another --out")
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{out}: cannot be created ({error.strerror}); choose another --out") from None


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


def read_pairs(label_dir: Path, result_dir: Path, *, missing_as_empty: bool = False) -> Paired:
    """The frames that have both files. With `missing_as_empty`, every labelled frame."""
    labels, results = find_texts(label_dir, LABEL_PLACES), find_texts(result_dir, RESULT_PLACES)
    if labels.keys().isdisjoint(results):
        raise InputError(
            f"{result_dir}: no file has the name of one in {label_dir} (such as {min(labels)}.txt); "
            "name each result after its frame"
        )
    paired = Paired(without_result=sorted(labels.keys() - results), without_label=sorted(results.keys() - labels))
    names = sorted(labels if missing_as_empty else labels.keys() & results)
    tracking = next((kind for name in names if (kind := is_sequence(labels[name])) is not None), False)
    for name in names:
        for truth, found in _frames(labels[name], results.get(name), tracking):
            paired.labels.append(truth)
            paired.results.append(found)
    return paired


def _frames(labels: str, results: str | None, tracking: bool) -> Iterator[tuple[list[Label], list[Label]]]:
    if not tracking:
        yield read_labels(labels), read_labels(results, scored=True) if results else []
        return
    truth, found = read_sequence(labels), read_sequence(results, scored=True) if results else {}
    for frame in sorted(truth.keys() | found):
        yield truth.get(frame, []), found.get(frame, [])
