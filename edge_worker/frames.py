"""Decoding of frames, within stated limits."""

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, JpegImagePlugin, PngImagePlugin

from edge_worker.errors import FrameError

MAX_PIXELS = 4096 * 2304  # holds a 4K frame, and 20 of KITTI's
MAX_BYTES = 64 * 2**20
MAX_SCANS = 100  # a progressive JPEG has about 10, and each costs a pass over all its pixels


@contextmanager
def open_frame(data: bytes) -> Iterator[Image.Image]:
    """A frame whose header has been checked. Its pixels are decoded on first use, inside the block."""
    if len(data) > MAX_BYTES:
        raise FrameError(f"the frame is larger than the limit of {MAX_BYTES >> 20} MB")
    # Image.open would try every format that Pillow knows, and warn about sizes before we can refuse them.
    reader = PngImagePlugin.PngImageFile if data.startswith(b"\x89PNG") else JpegImagePlugin.JpegImageFile
    try:
        image = reader(io.BytesIO(data))
        if image.width * image.height > MAX_PIXELS:
            raise FrameError(f"the frame has {image.width}x{image.height} pixels, over the limit of {MAX_PIXELS:,}")
        if image.info.get("progressive") and data.count(b"\xff\xda") > MAX_SCANS:
            raise FrameError(f"the frame has more than the limit of {MAX_SCANS} scans; save it as a plain JPEG")
        image.decodermaxblock = len(data)  # one call to the decoder, so the GIL changes hands once
        yield image
    except FrameError:
        raise
    except (OSError, SyntaxError, ValueError, EOFError, IndexError, struct.error) as error:
        raise FrameError(f"the frame is not an intact JPEG or PNG image ({error})") from None


def decode(data: bytes) -> Image.Image:
    """The whole frame in RGB."""
    with open_frame(data) as image:
        return converted(image, "RGB")


def converted(image: Image.Image, mode: str) -> Image.Image:
    """The decoded image in an 8-bit mode."""
    image.load()
    if image.mode == "I;16":  # convert() would clip these to white
        image = image.point(lambda level: level / 257)
    return image if image.mode == mode else image.convert(mode)
