import json

import pytest

from testbed.data.scenes import draw_scene


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """The same 30 scenes in the object layout and in the tracking layout."""
    root = tmp_path_factory.mktemp("scenes")
    for folder in ("object/image_2", "object/label_2", "tracking/image_02/0003", "tracking/label_02"):
        (root / folder).mkdir(parents=True)
    sequence = ""
    for index in range(30):
        image, labels = draw_scene(77, index)
        lines = [f"Car {o[1]} {o[2]} 0 {o[3]} {o[4]} {o[5]} {o[6]} 0 0 0 0 0 0 0\n" for o in labels]
        image.save(root / f"object/image_2/{index:06}.jpg")
        image.save(root / f"tracking/image_02/0003/{index:06}.jpg")
        (root / f"object/label_2/{index:06}.txt").write_text("".join(lines))
        sequence += "".join(f"{index} 0 {line}" for line in lines)
    (root / "tracking/label_02/0003.txt").write_text(sequence)
    return root


def test_detect_then_score_gives_one_answer_in_both_layouts(folders, tmp_path, command):
    scores = []
    for layout in ("object", "tracking"):
        assert command("detect", folders / layout, "--out", tmp_path / layout).returncode == 0
        scores.append(json.loads(command("score", folders / layout, tmp_path / layout, "--json").stdout))
    assert scores[0] == scores[1]
    assert scores[0]["moderate"] > 50


def test_detect_leaves_earlier_results_alone(folders, tmp_path, command):
    (tmp_path / "000000.txt").write_text("mine")
    done = command("detect", folders / "object", "--out", tmp_path)
    assert (done.returncode, (tmp_path / "000000.txt").read_text()) == (2, "mine")
    assert "never overwritten" in done.stderr


def test_detect_names_a_damaged_frame_and_does_the_rest(tmp_path, command):
    (tmp_path / "a.png").write_bytes(b"damaged")
    draw_scene(0, 0)[0].save(tmp_path / "b.jpg")
    done = command("detect", tmp_path, "--out", tmp_path / "out")
    assert done.returncode == 2
    assert "a.png" in done.stderr
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["b.txt"]


def test_frames_without_a_result_are_left_out_aloud_or_counted_as_missed(tmp_path, command):
    line = "Car 0 0 0 10 10 90 70 0 0 0 0 0 0 0"
    for folder, count, text in (("labels", 200, line), ("results", 100, f"{line} 0.9")):
        (tmp_path / folder).mkdir()
        for index in range(count):
            (tmp_path / folder / f"{index}.txt").write_text(text)
    arguments = ("score", tmp_path / "labels", tmp_path / "results", "--json")
    done = command(*arguments)
    assert json.loads(done.stdout)["easy"] == 100
    assert "left out 100 label files" in done.stderr
    assert json.loads(command(*arguments, "--missing-as-empty").stdout)["easy"] == 50


@pytest.mark.parametrize(
    ("results", "iou", "cause"),
    [("object/label_2", 0.7, "no score"), ("object/image_2", 0.7, "no .txt"), ("object", "nan", "--iou")],
)
def test_score_refuses_bad_input_in_one_line(folders, command, results, iou, cause):
    done = command("score", folders / "object", folders / results, "--iou", iou)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr
