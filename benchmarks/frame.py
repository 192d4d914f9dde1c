"""CPU time for one frame, decoding included, beside the same network in eager torch with a Pillow resize.

python benchmarks/frame.py [KITTI_DIR]
"""

import io
import runpy
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from PIL import Image

from edge_worker.workload import SHIPPED_MODEL, Workload, load_workload
from testbed.data.pool import build_pool

NETWORK = Path(__file__).parents[1] / "datasets" / "detector" / "network.py"
ROUNDS = 20


def eager_torch() -> Workload:
    """The recipe's network with the shipped weights, batch normalisation folded in, on one thread."""
    torch.set_num_threads(1)
    recipe = runpy.run_path(str(NETWORK))
    detector = recipe["Detector"](recipe["Network"]()).eval()
    weights = {t.name: onnx.numpy_helper.to_array(t) for t in onnx.load(SHIPPED_MODEL).graph.initializer}
    detector.load_state_dict({name: torch.tensor(weights[name]) for name in detector.state_dict()})
    width, height = recipe["WIDTH"], recipe["HEIGHT"]

    def work(data: bytes) -> NDArray[np.float32]:
        image = Image.open(io.BytesIO(data))
        grey = image.convert("L").resize((width, height), Image.Resampling.BILINEAR)
        with torch.inference_mode():
            rows: NDArray[np.float32] = detector(torch.from_numpy(np.array(grey))[None, None]).numpy()
        rows[:, :4] *= (image.width / width, image.height / height) * 2
        return rows

    return work


def cpu_ms(workloads: list[Workload], frames: list[bytes]) -> NDArray[np.float64]:
    """Each workload's median time for each frame. They take turns, so that noise falls on all alike."""
    times = np.empty((ROUNDS, len(workloads), len(frames)))
    for turn, which, frame in np.ndindex(times.shape):
        start = time.thread_time()
        workloads[which](frames[frame])
        times[turn, which, frame] = time.thread_time() - start
    return 1e3 * np.median(times, axis=0)


def measure(dataset: Path | None = None) -> list[dict[str, Any]]:
    frames = [frame.data for frame in build_pool(dataset, 1.1e6, seed=0)]
    ours, peer = map(float, cpu_ms([load_workload("detector"), eager_torch()], frames).mean(axis=1))
    what = "One full-size frame, decoding included, beside eager torch with a Pillow resize"
    return [{"what": what, "ours": ours, "peer": peer, "unit": "ms", "ratio": peer / ours, "target": 2.0}]


if __name__ == "__main__":
    for row in measure(Path(sys.argv[1]) if sys.argv[1:] else None):
        print("{what}: {ours:.2f} {unit} against {peer:.2f}, {ratio:.1f}x (target {target:g}x)".format(**row))
