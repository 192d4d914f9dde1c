import contextlib
import io
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from testbed.data.kitti import open_dataset
from testbed.data.pool import build_pool
from testbed.data.scenes import draw_scene
from testbed.errors import InputError

LINE = "Car 0 0 0 100 50 180 95 1 1 1 1 1 1 1"
TRACKING = ["training/image_02/0001/000000.png", "training/image_02/0001/000001.png"]


def lay_out(root, names):
    for name in names:
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".txt":
            path.write_text(f"1 0 {LINE}" if "label_02" in name else LINE)
        else:
            Image.new("RGB", (62, 19)).save(path)


@pytest.mark.parametrize(
    ("files", "given_as", "cars"),
    [
        *(
            (["training/image_2/000007.png", "training/label_2/000007.txt"], at, {"000007": 1})
            for at in (".", "training", "training/image_2", "training/label_2/..")
        ),
        (["training/image_2/1.png", "training/label_2/1.txt", "testing/image_2/2.png"], ".", {"1": 1}),
        (["testing/image_2/2.png"], ".", {"2": None}),
        (["image_2/000030_10.jpg", "image_2/9.JPEG", "label_2/9.txt"], ".", {"000030_10": None, "9": 1}),
        (["Training/Image_2/1.png", "Training/Label_2/1.txt"], ".", {"1": 1}),
        (["image_2/1.png", "image_2/1.jpg", "image_2/._1.png", "image_3/2.png"], ".", {"1": None}),
        (["mes données/é 1.png"], "mes données", {"é 1": None}),
        (["mine/1.png", "image_2/2.png"], "mine", {"1": None}),
        *(
            (["day/drive/image_02/data/05.png", "day/drive/image_03/data/06.png"], at, {"05": None})
            for at in (".", "day", "day/drive", "day/drive/image_02", "day/drive/image_02/data")
        ),
        (["a/image_02/data/0.png", "b/image_02/data/0.png"], ".", {"a/0": None, "b/0": None}),
        *(
            ([*TRACKING, "training/label_02/0001.txt"], at, {"0001/000000": 0, "0001/000001": 1})
            for at in (".", "training/image_02", "training/image_02/0001")
        ),
        (TRACKING[:1], ".", {"0001/000000": None}),
    ],
)
def test_each_layout_gives_its_frames_with_their_labels(tmp_path, files, given_as, cars):
    lay_out(tmp_path, files)
    dataset = open_dataset(tmp_path / given_as)
    labels = {name: dataset.labels(name) for name in dataset.names}
    assert {name: None if found is None else len(found) for name, found in labels.items()} == cars
    assert dataset.image(dataset.names[0]).size == (62, 19)


@pytest.mark.parametrize(
    ("files", "given_as", "cause"),
    [
        ([], "absent", "no such folder"),
        ([], "x" * 300, "no such folder"),
        ([], ".", "no PNG or JPEG"),
        (["label_2/1.txt"], "label_2", "no PNG or JPEG"),
        (["1.png"], "1.png", "is a file"),
        (["a/image_2/1.png", "b/image_2/1.png"], ".", "several datasets"),
        (["image_02/0001/first.png"], ".", "named by its number"),
    ],
)
def test_a_bad_folder_is_refused_by_its_cause(tmp_path, files, given_as, cause):
    lay_out(tmp_path, files)
    with pytest.raises(InputError, match=cause):
        open_dataset(tmp_path / given_as)


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to(path)])
def test_a_pipe_or_a_link_to_itself_is_refused_without_a_hang(tmp_path, make):
    make(tmp_path / "1.png")
    with pytest.raises(InputError, match="not a regular file"):
        open_dataset(tmp_path)


PARTS = st.sampled_from(["training", "testing", "image_2", "image_02", "label_2", "label_02", "data", "0001"])
FILES = st.tuples(st.lists(PARTS, max_size=3), st.sampled_from(["1.png", "0001.txt", "1.txt", "².png"]))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(FILES, max_size=5))
def test_any_tree_of_kitti_names_opens_or_gives_an_input_error(tmp_path_factory, files):
    root = tmp_path_factory.mktemp("tree")
    lay_out(root, ["/".join([*folders, name]) for folders, name in files])
    with contextlib.suppress(InputError):
        dataset = open_dataset(root)
        assert dataset.names
        for name in dataset.names:
            assert dataset.read(name)
            assert len(dataset.labels(name) or []) <= 1


def test_a_pool_reads_only_the_frames_that_it_takes(tmp_path):
    names = [f"image_2/{index}.png" for index in range(50)]
    lay_out(tmp_path, names)
    pool = build_pool(tmp_path, 2e4, seed=3, count=4)
    for name in set(names) - {f"image_2/{frame.name}.png" for frame in pool}:
        (tmp_path / name).write_bytes(b"damaged")
    assert build_pool(tmp_path, 2e4, seed=3, count=4) == pool
    with pytest.raises(InputError, match=r"\.png: the frame is not an intact"):
        build_pool(tmp_path, 2e4, seed=4, count=4)


@pytest.mark.parametrize(
    ("bits", "size"), [(1.1e6, (1242, 375)), (3e5, (624, 192)), (6e4, (312, 96)), (4e6, (2496, 768))]
)
def test_pool_frames_have_about_the_item_size(bits, size):
    for frame in build_pool(None, bits, seed=0, count=3):
        assert 8 * len(frame.data) == pytest.approx(bits, rel=0.1)
        assert Image.open(io.BytesIO(frame.data)).size == size
        assert frame.scale == pytest.approx((1242 / size[0], 375 / size[1]))


def test_scenes_depend_on_the_seed_and_their_number_alone():
    assert draw_scene(1, 2) == draw_scene(1, 2)
    assert len({draw_scene(*key)[0].tobytes() for key in [(1, 2), (2, 1), (1, 3)]}) == 3


def test_scene_labels_lie_in_the_frame_and_cover_every_occlusion_level():
    labels = [label for index in range(20) for label in draw_scene(0, index)[1]]
    assert all(0 <= o.left < o.right < 1242 and 0 <= o.top < o.bottom < 375 for o in labels)
    assert all(o.truncation < 1e-9 for o in labels if o.left > 0 and o.right < 1241 and o.bottom < 374)
    assert {o.occlusion for o in labels} == {0, 1, 2, 3}
