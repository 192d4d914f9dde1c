"""A workload of your own: live workers call this on every frame, in place of the detector.

testbed run --policy myopic --workload workload.py:busiest_region
"""

import numpy as np
from PIL import Image, ImageFilter


def busiest_region(image: Image.Image) -> list[tuple[float, ...]]:
    """One row of x1, y1, x2, y2, score: the box around the frame's strongest edges."""
    edges = np.asarray(image.convert("L").filter(ImageFilter.FIND_EDGES))[1:-1, 1:-1]
    rows, columns = np.nonzero(edges >= 0.8 * edges.max())
    return [(columns.min() + 1, rows.min() + 1, columns.max() + 2, rows.max() + 2, edges.max() / 255)]
