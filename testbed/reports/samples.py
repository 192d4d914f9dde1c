"""Frames from a live run, with the boxes that its workers returned."""

from collections.abc import Iterator

import msgspec
from matplotlib.patches import Rectangle

from edge_worker.errors import FrameError
from edge_worker.frames import decode
from testbed.errors import InputError
from testbed.reports.charts import Chart, finished
from testbed.reports.style import COLOURS, panels
from testbed.results.run import Run

_MOST_FRAMES = 4
_LEAST_SCORE = 0.3
_Box = tuple[float, float, float, float, float]


def sample_charts(run: Run, basis: str) -> Iterator[Chart]:
    listing = run.path / "samples" / "detections.json"
    if not listing.exists():
        return
    try:
        found = msgspec.json.decode(listing.read_bytes(), type=dict[str, list[_Box]])
    except (OSError, ValueError) as error:
        raise InputError(f"{listing}: {error}") from None
    paths = [path for path in sorted(listing.parent.glob("*.jpg")) if path.name in found]
    for number, path in enumerate(paths[:_MOST_FRAMES], 1):
        try:
            frame = decode(path.read_bytes())
        except (OSError, FrameError) as error:
            raise InputError(f"{path}: {error}") from None
        figure, (axes,) = panels(height_in=0.25 + min(3.5, 3.4 * frame.height / frame.width))
        axes.imshow(frame, extent=(0, frame.width, frame.height, 0))
        axes.set_axis_off()
        boxes = [box for box in found[path.name] if box[4] >= _LEAST_SCORE]
        for left, top, right, bottom, _ in boxes:
            axes.add_patch(Rectangle((left, top), right - left, bottom - top, fill=False, ec=COLOURS[4], lw=0.9))
        caption = f"Frame {path.stem}, with its detections that score {_LEAST_SCORE} or more: {len(boxes)}."
        yield finished(figure, f"frame-{number}", caption, basis)
