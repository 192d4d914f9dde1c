import contextlib
import csv
import io
import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from edge_worker.workload import FrameError, load_workload
from testbed.data.accuracy import on_time_ap
from testbed.data.kitti import open_dataset
from testbed.data.labels import as_labels
from testbed.data.pool import build_pool
from testbed.data.scenes import draw_scene
from testbed.data.scoring import Evaluation


@pytest.fixture(scope="module")
def detector():
    return load_workload("detector")


def encoded(image, form="JPEG", **options):
    buffer = io.BytesIO()
    image.save(buffer, form, **options)
    return buffer.getvalue()


@pytest.mark.parametrize("bits", [1.1e6, 3e5])
def test_it_finds_the_cars_of_unseen_scenes_at_both_sizes(detector, bits):
    pool = build_pool(None, bits, seed=5, count=40)
    found = {index: detector(frame.data) for index, frame in enumerate(pool)}
    assert on_time_ap(pool, found, [1] * 40, [0] * 40) > 85


def test_it_scores_75_on_the_validation_drives(detector, kitti):
    with (kitti / "frames.csv").open() as file:
        names = [row["frame"] for row in csv.DictReader(file) if row["split"] == "val"]
    dataset = open_dataset(kitti)
    frames = [(dataset.labels(name), as_labels(detector(dataset.read(name)))) for name in names]
    assert Evaluation(frames, 0.5).score("moderate").ap >= 75


@pytest.mark.parametrize(
    ("size", "mode", "form"),
    [
        ((1242, 375), "RGBA", "PNG"),
        ((1242, 375), "I;16", "PNG"),
        ((1242, 375), "CMYK", "JPEG"),
        ((900, 272), "L", "JPEG"),
        ((500, 151), "P", "PNG"),
        ((3726, 1125), "RGB", "JPEG"),
    ],
)
def test_boxes_are_in_the_pixels_of_the_frame_whatever_its_size_and_mode(detector, size, mode, form):
    scene, labels = draw_scene(0, 2)
    nearest = np.array(labels[-2][3:7])
    image = scene.resize(size)
    deep = Image.fromarray(np.asarray(image.convert("L")).astype(np.uint16) * 257)
    rows = detector(encoded(deep if mode == "I;16" else image.convert(mode), form))
    assert rows.dtype == np.float32
    errors = np.abs(rows[:, :4] * 1242 / size[0] - nearest).max(axis=1)
    assert errors.min() < 0.15 * (nearest[2] - nearest[0])


@pytest.mark.parametrize("size", [(1, 1), (1, 5000), (5000, 1), (641, 193), (7, 9)])
def test_a_blank_frame_of_any_shape_has_no_confident_car(detector, size):
    assert not (detector(encoded(Image.new("RGB", size)))[:, 4] > 0.5).any()


def test_threads_get_the_same_answers_and_the_detector_starts_none_of_its_own(detector):
    frames = [frame.data for frame in build_pool(None, 3e5, seed=1, count=4)] * 10
    before = {thread.id for thread in psutil.Process().threads()}
    fresh = load_workload("detector")
    alone = [fresh(frame).tobytes() for frame in frames]
    assert {thread.id for thread in psutil.Process().threads()} <= before
    with ThreadPoolExecutor(4) as threads:
        assert [rows.tobytes() for rows in threads.map(detector, frames)] == alone


SMALL = draw_scene(0, 0)[0].resize((64, 20))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "intact"),
        (encoded(SMALL)[:-200], "intact"),
        (encoded(SMALL, "PNG")[:-200], "intact"),
        (encoded(SMALL, "TIFF"), "JPEG or PNG"),
        (encoded(Image.new("1", (4000, 4000)), "PNG"), "4000x4000 pixels, over the limit"),
        (encoded(SMALL, progressive=True) + b"\xff\xda" * 100, "scans"),
    ],
    ids=["empty", "cut-jpeg", "cut-png", "tiff", "pixels", "scans"],
)
def test_a_bad_frame_is_refused_by_its_cause(detector, data, cause):
    with pytest.raises(FrameError, match=cause):
        detector(data)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(
    st.sampled_from([encoded(SMALL), encoded(SMALL, progressive=True), encoded(SMALL, "PNG")]),
    st.lists(st.tuples(st.integers(0, 700), st.binary(max_size=3)), min_size=1, max_size=4),
)
def test_a_damaged_frame_gives_boxes_or_a_frame_error(detector, data, edits):
    damaged = bytearray(data)
    for place, replacement in edits:
        damaged[place : place + 1] = replacement
    with contextlib.suppress(FrameError):
        assert detector(bytes(damaged)).shape[1] == 5


def test_the_shipped_model_gives_the_same_boxes_as_the_recipes_network_in_torch(detector):
    """Two sets of kernels agree, so the result does not rest on one CPU's instructions."""
    in_torch = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "frame.py"))["eager_torch"]()
    frame = encoded(draw_scene(0, 2)[0].convert("L").resize((640, 192)), "PNG")
    assert len(detector(frame)) > 1
    np.testing.assert_allclose(detector(frame), in_torch(frame).clip(0, [639, 191, 639, 191, 1]), atol=1e-3)
