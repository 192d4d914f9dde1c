"""Plug-in workloads. Each ONNX model here is a constant, laid out as its family's exporter does."""

import io
import math

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from PIL import Image

from edge_worker.workload import WorkloadError, load_workload

buffer = io.BytesIO()
Image.new("RGB", (1280, 400), (255, 0, 0)).save(buffer, "PNG")
FRAME = buffer.getvalue()
# In a 640x640 input, where the frame is at half size: a car, a weaker box on the same car, and a person.
CORNERS = np.array([[100, 50, 200, 150], [102, 50, 202, 150], [300, 20, 340, 120]], np.float32)
CENTRED = np.array([[150, 100, 100, 100], [152, 100, 100, 100], [320, 70, 40, 100]], np.float32)
SCORES = np.array([0.9, 0.6, 0.8], np.float32)
CAR = [200, 100, 400, 300, 0.9]
IMAGE = ("images", TensorProto.FLOAT, [1, 3, 640, 640])


def save_model(path, outputs, inputs=(IMAGE,), metadata=None):
    constants = [numpy_helper.from_array(np.asarray(value), name) for name, value in outputs.items()]
    graph = helper.make_graph(
        [helper.make_node("Constant", [], [c.name], value=c) for c in constants],
        "model",
        [helper.make_tensor_value_info(*declared) for declared in inputs],
        [helper.make_tensor_value_info(c.name, c.data_type, c.dims) for c in constants],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(model, metadata or {})
    onnx.save(model, path / "model.onnx")
    return str(path / "model.onnx")


def yolo_cells(classes, car, objectness):
    cells = np.zeros((8400, 4 + objectness + classes), np.float32)
    cells[:3, :4] = CENTRED
    cells[:3, 4] = objectness
    cells[[0, 1, 2], np.array([car, car, 0]) + 4 + objectness] = SCORES
    return cells


def detr(columns, car, car_logit, other_logit):
    logits = np.full((1, 2, columns), -50, np.float32)
    logits[0, :, -1] = other_logit
    logits[0, 0, car], logits[0, 1, 1] = car_logit, 5
    return {"logits": logits, "pred_boxes": CENTRED[None, ::2] / 640}


def listed(car):
    return {"boxes": CORNERS[::2], "labels": np.array([car, 1]), "scores": SCORES[::2]}


MASK = ("pixel_mask", TensorProto.INT64, ["batch", 64, 64])
SIZES = ("orig_target_sizes", TensorProto.INT64, ["batch", 2])
ROWS = {"rows": np.array([[100, 50, 200, 150, 0.9]], np.float32)}
SELECTED = {"output0": np.column_stack([CORNERS, SCORES, [2, 0, 0]]).astype(np.float32)[None]}
FAMILIES = {
    "rows": (ROWS, [("image", TensorProto.UINT8, [1, 640, 640, 3])], None),
    "detr": (detr(92, 3, math.log(9), 0), [IMAGE, MASK], None),
    "deformable-detr": (detr(91, 3, math.log(9), 3), [IMAGE], None),
    "yolov5": ({"output0": yolo_cells(80, 2, True)[None]}, [IMAGE], None),
    "yolov8": ({"output0": yolo_cells(80, 2, False).T[None]}, [IMAGE], None),
    "yolov8-own-classes": (
        {"output0": yolo_cells(3, 1, False).T[None]},
        [IMAGE],
        {"names": "{0: 'cart', 1: 'Car', 2: 'race car'}"},
    ),
    "yolov10": (SELECTED, [IMAGE], {"car_classes": "2"}),
    "torchvision": (listed(3), [("image", TensorProto.FLOAT, [3, 640, 640])], None),
    "rt-detr": ({name: value[None] for name, value in listed(2).items()}, [IMAGE, SIZES], None),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_each_output_convention_gives_the_one_car_in_frame_pixels(tmp_path, family):
    rows = load_workload(save_model(tmp_path, *FAMILIES[family]))(FRAME)
    np.testing.assert_allclose(rows, [CAR], rtol=1e-5)


def test_a_model_of_no_fixed_size_sees_the_frame_at_its_own_size(tmp_path):
    model = save_model(tmp_path, ROWS, [("images", TensorProto.FLOAT, ["n", "c", "h", "w"])])
    np.testing.assert_allclose(load_workload(model)(FRAME), ROWS["rows"])


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (({"classes": np.zeros((1, 1000), np.float32)},), r"classes \[1, 1000\].*FILE.py:FUNCTION"),
        ((SELECTED,), "car_classes"),
        ((detr(10, 3, 0, 0), [IMAGE], {"car_classes": "9"}), "has 9 classes"),
        ((ROWS, [("tokens", TensorProto.INT64, [1, 128])]), "takes one image"),
        (({"rows": np.full((1, 5), np.nan, np.float32)},), "NaN"),
    ],
)
def test_another_kind_of_model_is_refused_by_its_cause(tmp_path, model, cause):
    with pytest.raises(WorkloadError, match=cause):
        load_workload(save_model(tmp_path, *model))(FRAME)


def test_a_function_gets_the_decoded_image_and_may_return_nothing(tmp_path, monkeypatch):
    (tmp_path / "my_work.py").write_text(
        "def find(image): return [[0, 0, *image.size, image.getpixel((0, 0))[0]]]\ndef idle(image): pass"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert load_workload(f"{tmp_path}/my_work.py:find")(FRAME).tolist() == [[0, 0, 1280, 400, 255]]
    assert load_workload("my_work:idle")(FRAME).shape == (0, 5)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def work(image):\n    return 1 / 0", r"ZeroDivisionError.*work\.py:2"),
        ("def work(image): return [1, 2, 3]", r"shape \(3,\)"),
        ("def work(image): return [[0, 0, 1, 1, float('nan')]]", "NaN"),
        ("def other(image): pass", 'no function "work"'),
        ("def work(:", "SyntaxError"),
    ],
)
def test_a_faulty_function_is_reported_by_its_cause(tmp_path, source, cause):
    (tmp_path / "work.py").write_text(source)
    with pytest.raises(WorkloadError, match=cause):
        load_workload(f"{tmp_path}/work.py:work")(FRAME)


@pytest.mark.parametrize("spec", ["", "yolo", "absent.onnx", "absent.py:f", "absent_module:f", "damaged.onnx"])
def test_a_bad_spec_is_a_workload_error(tmp_path, monkeypatch, spec):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "damaged.onnx").write_bytes(b"damaged")
    with pytest.raises(WorkloadError):
        load_workload(spec)
