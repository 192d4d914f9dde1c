"""The pool of encoded frames that a live run sends as its work items."""

import io
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from testbed.data.kitti import open_dataset
from testbed.data.labels import Label
from testbed.data.scenes import draw_scene
from testbed.errors import InputError

FULL_SIZE, FULL_SIZE_BITS = (1248, 384), 1.15e6
HALVINGS = range(-1, 5)  # from 2496x768 down to 78x24
QUALITIES, SIZE_TOLERANCE = range(5, 101), 0.06


@dataclass(frozen=True)
class Frame:
    name: str
    data: bytes  # a JPEG
    labels: list[Label] | None  # in the pixels of the original frame
    scale: tuple[float, float]  # the original's pixels in one of the JPEG's, across and down


def build_pool(dataset: Path | None, item_bits: float, seed: int, count: int = 24) -> list[Frame]:
    """`count` frames of about `item_bits` each: a seeded choice from a KITTI folder, or synthetic scenes.

    A folder with fewer frames gives them all.
    """
    if not 0 < item_bits < math.inf or count < 1:
        raise InputError(f"a pool needs a positive item size and count, not {item_bits} bits and {count}")
    pool, quality = [], 88
    for name, image, labels in _originals(dataset, seed, count):
        resized = image.resize(_size_for(image.size, item_bits), Image.Resampling.HAMMING)
        data, quality = _encode(resized, item_bits / 8, quality)
        pool.append(Frame(name, data, labels, (image.width / resized.width, image.height / resized.height)))
    return pool


def _originals(path: Path | None, seed: int, count: int) -> Iterator[tuple[str, Image.Image, list[Label] | None]]:
    if path is None:
        for index in range(count):
            yield f"synthetic-{seed}-{index}", *draw_scene(seed, index)
        return
    dataset = open_dataset(path)
    names = dataset.names
    for name in sorted(random.Random(seed).sample(names, min(count, len(names)))):
        yield name, dataset.image(name), dataset.labels(name)


def _size_for(original: tuple[int, int], item_bits: float) -> tuple[int, int]:
    """Full size halved or doubled: the JPEG's quality stays ordinary, and it decodes without a resize."""
    halvings = min(HALVINGS, key=lambda times: abs(math.log(FULL_SIZE_BITS / item_bits, 4) - times))
    width, height = (round(side / 2**halvings) for side in FULL_SIZE)
    across, down = width / original[0], height / original[1]
    zoom = min(across, down)
    if 1 <= zoom < 1.05:
        return original
    if max(across, down) < 1.05 * zoom:
        return width, height
    zoom = math.sqrt(across * down)  # not KITTI's shape: keep its own, with as many pixels
    return max(1, min(round(original[0] * zoom), 4 * width)), max(1, min(round(original[1] * zoom), 4 * width))


def _encode(image: Image.Image, size_bytes: float, quality: int) -> tuple[bytes, int]:
    """The JPEG nearest to a size, and its quality. The search starts from the last frame's quality."""
    image.info.clear()  # a comment in the original would be copied
    low, high, step = QUALITIES[0], QUALITIES[-1], 2
    tried = []
    while low <= high:
        buffer = io.BytesIO()
        image.save(buffer, "JPEG", quality=quality)
        error = buffer.tell() / size_bytes - 1
        tried.append((abs(error), buffer.getvalue(), quality))
        if abs(error) < SIZE_TOLERANCE:
            break
        if error < 0:
            low = quality + 1
            quality = min(quality + step, (low + high) // 2)
        else:
            high = quality - 1
            quality = max(quality - step, (low + high + 1) // 2)
        step *= 2
    return min(tried)[1:]
