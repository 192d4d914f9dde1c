"""Runs an ONNX detector on encoded frames: decode, fit to the model's input, infer, map the boxes back."""

import math
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from edge_worker.conventions import Convention, recognise
from edge_worker.errors import WorkloadError
from edge_worker.frames import converted, open_frame

LEAST_FILL = 0.9  # a frame that fills this much of the input's width or height is padded, not resized
FREE_SIDE_PX, FREE_STEP_PX = 1344, 32  # the longest side for a model of no fixed size, and what divides it
DTYPES = {"tensor(uint8)": np.uint8, "tensor(float)": np.float32, "tensor(float16)": np.float16}
SIDE_INPUTS = ("pixel_mask", "orig_target_sizes")


class OnnxDetector:
    """A workload. The model runs once on a blank frame when loaded, which shows its outputs' convention."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._session = _open_session(path)
        inputs = self._session.get_inputs()
        self._side_inputs = [found.name for found in inputs if found.name in SIDE_INPUTS]
        images = [found for found in inputs if found.name not in SIDE_INPUTS]
        shape = images[0].shape[-3:] if len(images) == 1 and len(images[0].shape) in (3, 4) else [0, 0, 0]
        self._planar = shape[2] not in (1, 3)
        channels, height, width = shape if self._planar else (shape[2], *shape[:2])
        if channels == 0 or images[0].type not in DTYPES:
            found = ", ".join(f"{found.name} {found.type} {found.shape}" for found in inputs)
            raise WorkloadError(f"{path}: takes {found}; a detector takes one image, as uint8 or float")
        self._input = images[0]
        self._mode = "L" if channels == 1 else "RGB"
        self._size = (width, height) if isinstance(width, int) and isinstance(height, int) else None
        names = [output.name for output in self._session.get_outputs()]
        blank = Image.new(self._mode, self._size or (640, 640))
        outputs = dict(zip(names, self._infer(blank, None), strict=True))
        try:
            metadata = self._session.get_modelmeta().custom_metadata_map
            self._convention = recognise(outputs, metadata, self._side_inputs)
        except WorkloadError as error:
            raise WorkloadError(f"{path}: {error}") from None

    def __call__(self, data: bytes) -> NDArray[np.float32]:
        with open_frame(data) as frame:
            width, height = frame.size
            canvas, zoom_x, zoom_y = self._fit(frame)
        rows = self._convention.read(self._infer(canvas, self._convention), canvas.size)
        if not np.isfinite(rows).all():
            raise WorkloadError(f"{self._path}: returned NaN or infinity; check the export")
        rows = (rows / (zoom_x, zoom_y, zoom_x, zoom_y, 1)).astype(np.float32)
        rows[:, :4] = rows[:, :4].clip(0, (width - 1, height - 1) * 2)
        return rows[(rows[:, 2] > rows[:, 0]) & (rows[:, 3] > rows[:, 1])]

    def _fit(self, frame: Image.Image) -> tuple[Image.Image, float, float]:
        """The frame in the top left corner of a black input, and its zoom across and down."""
        width, height = frame.size
        room = self._size or (FREE_SIDE_PX, FREE_SIDE_PX)
        fit = min(room[0] / width, room[1] / height, math.inf if self._size else 1)
        # A JPEG decodes straight to grey and to a half, a quarter or an eighth, for far less than a resize.
        drafted = frame.draft(self._mode, (math.ceil(width * fit * LEAST_FILL), math.ceil(height * fit * LEAST_FILL)))
        zoom = drafted[1][2] / width if drafted else 1
        image = converted(frame, self._mode)
        if (factor := int(zoom / fit / LEAST_FILL)) > 1:
            image, zoom = image.reduce(factor), zoom / factor
        zoom_x = zoom_y = zoom
        if not LEAST_FILL * fit <= zoom <= fit:
            size = (max(1, round(width * fit)), max(1, round(height * fit)))
            image = image.resize(size, Image.Resampling.BILINEAR, (0, 0, width * zoom, height * zoom))
            zoom_x, zoom_y = size[0] / width, size[1] / height
        padded = self._size or [math.ceil(side / FREE_STEP_PX) * FREE_STEP_PX for side in image.size]
        return image.crop((0, 0, padded[0], padded[1])), zoom_x, zoom_y

    def _infer(self, canvas: Image.Image, convention: Convention | None) -> list[NDArray[Any]]:
        pixels: NDArray[Any] = np.atleast_3d(np.asarray(canvas))
        dtype = DTYPES[self._input.type]
        if dtype is not np.uint8:
            pixels = pixels / np.float32(255)
            if convention and convention.mean_and_deviation:
                mean, deviation = np.array(convention.mean_and_deviation, np.float32)
                pixels = (pixels - mean) / deviation
        pixels = np.ascontiguousarray(pixels.transpose(2, 0, 1) if self._planar else pixels, dtype)
        feed = {self._input.name: pixels[None] if len(self._input.shape) == 4 else pixels}
        if "orig_target_sizes" in self._side_inputs:
            feed["orig_target_sizes"] = np.array([canvas.size], np.int64)
        if "pixel_mask" in self._side_inputs:
            declared = next(found.shape for found in self._session.get_inputs() if found.name == "pixel_mask")
            sides = zip(declared, (1, canvas.height, canvas.width), strict=False)
            feed["pixel_mask"] = np.ones([a if isinstance(a, int) else b for a, b in sides], np.int64)
        try:
            outputs: list[NDArray[Any]] = self._session.run(None, feed)
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise WorkloadError(f"{self._path}: failed to run ({' '.join(str(error).split())})") from None
        return outputs


def _open_session(path: Path) -> Any:
    # Unless told otherwise before its import, ONNX Runtime starts a thread that sends Microsoft usage data.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # With pools of one, ONNX Runtime starts no thread, and all the CPU time is the caller's.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.inter_op.allow_spinning", "0")
    options.log_severity_level = 4  # errors are raised, so logging them would say each twice
    try:
        if path.is_file():
            return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:
        raise WorkloadError(f"{path}: not a usable ONNX model ({' '.join(str(error).split())})") from None
    raise WorkloadError(f"{path}: there is no such file")
