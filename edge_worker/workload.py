"""The real work behind a task: one encoded frame in, the cars found in it out."""

import importlib
import importlib.util
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from edge_worker.detector import OnnxDetector
from edge_worker.errors import FrameError, WorkloadError
from edge_worker.frames import decode

__all__ = ["FrameError", "Workload", "WorkloadError", "load_workload"]

Workload = Callable[[bytes], NDArray[np.float32]]
"""Returns rows of x1, y1, x2, y2, score in the frame's pixels. It may be called from several threads at once,
and works on the calling thread alone, because a lane is paced by its own thread's CPU time."""

SHIPPED_MODEL = Path(__file__).parent / "models" / "detector.onnx"
MAX_DETECTIONS = 1000  # in one frame


def load_workload(spec: str) -> Workload:
    """`detector`, the path of an ONNX detector, `file.py:function` or `module:function`."""
    if spec == "detector":
        return OnnxDetector(SHIPPED_MODEL)
    if spec.lower().endswith(".onnx"):
        return OnnxDetector(Path(spec).expanduser())
    source, _, name = spec.rpartition(":")
    if not source or not name.isidentifier():
        raise WorkloadError(
            f'there is no workload "{spec}"; give "detector", MODEL.onnx, FILE.py:FUNCTION or MODULE:FUNCTION'
        )
    function = getattr(_import(source), name, None)
    if not callable(function):
        raise WorkloadError(f'{source}: has no function "{name}"; define `def {name}(image)` there')
    return _plug_in(spec, function)


def _import(source: str) -> ModuleType:
    path = Path(source).expanduser()
    try:
        if path.suffix != ".py":
            return importlib.import_module(source)
        spec = importlib.util.spec_from_file_location(f"_workload_{path.stem}", path)
        assert spec and spec.loader
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        sys.path.append(str(path.resolve().parent))  # so that the file can import its neighbours
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise WorkloadError(f"{source}: cannot be imported: {_describe(error)}") from error
    return module


def _plug_in(spec: str, function: Callable[..., object]) -> Workload:
    def work(data: bytes) -> NDArray[np.float32]:
        image = decode(data)
        try:
            result = function(image)
            rows = np.array([] if result is None else result, np.float32)
        except (Exception, SystemExit) as error:
            raise WorkloadError(f"{spec}: {_describe(error)}") from error
        if not rows.size:
            return rows.reshape(0, 5)
        if rows.shape[1:] != (5,) or len(rows) > MAX_DETECTIONS:
            raise WorkloadError(
                f"{spec}: returned shape {rows.shape}; return None or up to {MAX_DETECTIONS} rows of "
                "x1, y1, x2, y2, score"
            )
        if not np.isfinite(rows).all() or (rows[:, 2:4] < rows[:, :2]).any():
            raise WorkloadError(f"{spec}: returned NaN, infinity or a box with x2 < x1 or y2 < y1")
        return rows

    return work


def _describe(error: BaseException) -> str:
    """The error, and the first line of the user's code on the way to it."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if frame.filename != __file__ and "importlib" not in frame.filename]
    place = f" ({theirs[0].filename}:{theirs[0].lineno})" if theirs else ""
    return f"{type(error).__name__}: {' '.join(str(error).split())}{place}"
