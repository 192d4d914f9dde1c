"""KITTI folders in the object, tracking and raw layouts. Opening one lists its files and reads none."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image

from edge_worker.errors import FrameError
from edge_worker.frames import MAX_BYTES, decode
from testbed.data.labels import Label, read_labels, read_sequence
from testbed.errors import InputError

IMAGE_SUFFIXES = ("png", "jpg", "jpeg")  # of two files with one stem, the earlier suffix wins
LABEL_FOLDERS = {"image_2": "label_2", "image_02": "label_02"}
MAX_FILES = 1_000_000  # in one folder
MAX_DEPTH = 3  # from a root of raw recordings down through the day and the drive


@dataclass
class Dataset:
    """Frames by name: `000042`, `0001/000042` in a tracking sequence, `DRIVE/0000000042` among drives."""

    files: dict[str, str]
    label_files: dict[str, str]  # by frame, or by sequence in the tracking layout
    tracking: bool = False
    _sequences: dict[str, dict[int, list[Label]]] = field(default_factory=dict, repr=False)

    @property
    def names(self) -> list[str]:
        return sorted(self.files)

    def read(self, name: str) -> bytes:
        """The frame as it is stored, cut off just past the size that decoding refuses."""
        path = Path(self.files[name])
        try:
            with path.open("rb") as file:
                return file.read(min(path.stat().st_size, MAX_BYTES + 1))
        except OSError as error:
            raise InputError(f"{path}: cannot be read ({error.strerror})") from None

    def image(self, name: str) -> Image.Image:
        try:
            return decode(self.read(name))
        except FrameError as error:
            raise InputError(f"{self.files[name]}: {error}") from None

    def labels(self, name: str) -> list[Label] | None:
        """None for a frame that has no label file, and an empty list for one that shows nothing."""
        if not self.tracking:
            return read_labels(self.label_files[name]) if name in self.label_files else None
        sequence, _, frame = name.partition("/")
        if sequence not in self.label_files:
            return None
        if sequence not in self._sequences:
            self._sequences[sequence] = read_sequence(self.label_files[sequence])
        return self._sequences[sequence].get(int(frame), [])


def open_dataset(path: Path) -> Dataset:
    """List the left colour camera's frames. `path` is their folder or one up to three levels above it."""
    _require_folder(path)
    root = Path(os.path.normpath(path.absolute()))
    cameras = list(_camera_folders(root, MAX_DEPTH))
    if len(cameras) > 1:  # of a download's halves only `training` has labels
        cameras = [camera for camera in cameras if camera.parent.name.lower() == "training"] or cameras
    if len(cameras) > 1:
        dataset = _open_drives(root, cameras)
    elif cameras:
        dataset = _open_camera(cameras[0])
    elif root.parent.name.lower() == "image_02" and root.name.isdecimal():
        dataset = _open_sequences(root.parent, {root.name: root})
    else:
        dataset = Dataset(_list_files(root, IMAGE_SUFFIXES), {})
    if not dataset.files:
        raise InputError(
            f"{path}: no PNG or JPEG frames; give a folder of frames, or one that holds training/image_2, "
            "image_2 or image_02"
        )
    return dataset


def find_texts(path: Path, places: tuple[str, ...]) -> dict[str, str]:
    """The text files, by stem, in the first of some places under a folder that has any."""
    _require_folder(path)
    for place in places:
        if (path / place).is_dir() and (files := _list_files(path / place, ("txt",))):
            return files
    raise InputError(f"{path}: no .txt files; give the folder that has one for each frame")


def _require_folder(path: Path) -> None:
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        cause = "is a file; give a folder, unpacked" if os.path.lexists(path) else "there is no such folder"
        raise InputError(f"{path}: {cause}")


def _list_files(folder: Path, suffixes: tuple[str, ...]) -> dict[str, str]:
    """The paths of a folder's files by stem."""
    by_suffix: dict[str, dict[str, str]] = {suffix: {} for suffix in reversed(suffixes)}
    for entry in _entries(folder):
        stem, _, suffix = entry.name.rpartition(".")
        if stem and suffix.lower() in by_suffix:
            if not os.path.isfile(entry) if entry.is_symlink() else not entry.is_file():  # noqa: PTH113
                raise InputError(f"{entry.path}: a broken link or not a regular file; mend or remove it")
            by_suffix[suffix.lower()][stem] = entry.path
    return {stem: path for files in by_suffix.values() for stem, path in files.items()}


def _entries(folder: Path) -> Iterator[os.DirEntry[str]]:
    """What a folder holds, less the hidden files and the folder that macOS adds to archives."""
    try:
        with os.scandir(folder) as entries:
            for count, entry in enumerate(entries):
                if count == MAX_FILES:
                    raise InputError(f"{folder}: more than the limit of {MAX_FILES:,} files; give a part")
                if not entry.name.startswith((".", "__MACOSX")):
                    yield entry
    except OSError as error:
        raise InputError(f"{folder}: cannot be listed ({error.strerror})") from None


def _subfolders(folder: Path) -> dict[str, Path]:
    return {
        entry.name: Path(entry.path)
        for entry in _entries(folder)
        if (os.path.isdir(entry) if entry.is_symlink() else entry.is_dir())  # noqa: PTH112
    }


def _child(folder: Path, name: str) -> Path | None:
    return next((path for found, path in _subfolders(folder).items() if found.lower() == name), None)


def _camera_folders(folder: Path, depth: int) -> Iterator[Path]:
    if folder.name.lower() in LABEL_FOLDERS:
        yield folder
    elif depth:
        children = sorted(_subfolders(folder).values())
        for child in [child for child in children if child.name.lower() in LABEL_FOLDERS][:1] or children:
            yield from _camera_folders(child, depth - 1)


def _label_files(camera: Path) -> dict[str, str]:
    folder = _child(camera.parent, LABEL_FOLDERS[camera.name.lower()])
    return _list_files(folder, ("txt",)) if folder else {}


def _open_camera(camera: Path) -> Dataset:
    if files := _list_files(camera, IMAGE_SUFFIXES):
        return Dataset(files, _label_files(camera))
    if raw := _child(camera, "data"):
        return Dataset(_list_files(raw, IMAGE_SUFFIXES), {})
    return _open_sequences(camera, _subfolders(camera))


def _open_sequences(camera: Path, sequences: dict[str, Path]) -> Dataset:
    files = {}
    for sequence, folder in sequences.items():
        for stem, path in _list_files(folder, IMAGE_SUFFIXES).items():
            if not stem.isdecimal():
                raise InputError(f"{path}: a frame of a tracking sequence is named by its number; rename it")
            files[f"{sequence}/{stem}"] = path
    return Dataset(files, _label_files(camera), tracking=True)


def _open_drives(root: Path, cameras: list[Path]) -> Dataset:
    files: dict[str, str] = {}
    for camera in cameras:
        raw = _child(camera, "data")
        if raw is None:
            raise InputError(f"{root}: holds several datasets; give one of them, such as {camera.parent}")
        drive = camera.parent.relative_to(root).as_posix()
        files |= {f"{drive}/{stem}": path for stem, path in _list_files(raw, IMAGE_SUFFIXES).items()}
    return Dataset(files, {})
