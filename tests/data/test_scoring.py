import json
import random
import tarfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from testbed.data.accuracy import on_time_ap
from testbed.data.labels import Label
from testbed.data.pool import Frame
from testbed.data.scoring import DIFFICULTIES, Evaluation


def box(left, kind="car", height=50, score=1.0, occlusion=0):
    return Label(kind, 0, occlusion, left, 100, left + 60, 100 + height, score)


def ap(labels, results, difficulty="moderate"):
    return Evaluation([(labels, results)] * 200, 0.7).score(difficulty).ap


def test_a_missed_car_and_a_confident_false_alarm_each_halve_the_ap():
    assert ap([box(0)], [box(0)]) == 100
    assert ap([box(0), box(200)], [box(0)]) == 50
    assert ap([box(0)], [box(0, score=0.5), box(200)]) == 50
    assert ap([box(0)], [box(0), box(2)]) == 50
    assert ap([box(0)], []) == ap([], [box(0)]) == 0


@pytest.mark.parametrize("excused", [box(200, "van"), box(200, "dontcare", 200), box(200, occlusion=2)])
def test_vans_dontcare_regions_and_harder_cars_are_neither_hits_nor_misses(excused):
    assert ap([box(0), excused], [box(0, score=0.5), box(200)]) == 100
    assert ap([box(0), excused], [box(0)]) == 100


def test_difficulty_decides_which_cars_count():
    labels = [box(0), box(100, height=30), box(200, occlusion=2), box(300, occlusion=2)]
    assert [ap(labels, [box(0)], name) for name in DIFFICULTIES] == [100, 50, 25]


def crowd(rng):
    kinds = ["car"] * 5 + ["van", "dontcare", "pedestrian"]
    return [
        box(rng.randrange(0, 60, 3), rng.choice(kinds), rng.choice([24, 26, 45, 50]), rng.randint(1, 30))
        for _ in range(rng.randint(0, 5))
    ]


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.lists(st.integers(0, 40), min_size=1, max_size=8))
def test_a_weight_counts_as_that_many_copies_of_the_frame(seed, weights):
    rng = random.Random(seed)
    frames = [(crowd(rng), crowd(rng)) for _ in weights]
    copies = [frame for frame, weight in zip(frames, weights, strict=True) for _ in range(weight)]
    weighted = Evaluation(frames, 0.5, weights)
    repeated = Evaluation(copies, 0.5)
    assert weighted.score("moderate") == repeated.score("moderate")


def test_frames_that_miss_their_deadline_show_as_missed_cars():
    pool = [Frame("a", b"", [box(100)], (2, 2)), Frame("b", b"", [box(0)], (2, 2))]
    found = {0: np.array([[50, 50, 80, 75, 0.9]], np.float32)}
    assert on_time_ap(pool, found, [10**12, 0], [0, 0]) == 100
    assert on_time_ap(pool, found, [3000, 0], [1000, 0]) == 75
    assert on_time_ap(pool, found, [1000, 0], [0, 3000]) == 25
    assert on_time_ap(pool, {}, [0, 0], [5, 5]) == 0
    assert on_time_ap([Frame("a", b"", None, (1, 1))], found, [5], [0]) is None


def test_score_reproduces_the_development_kit(kitti, tmp_path, command):
    with tarfile.open(kitti / "scoring-reference.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    curves = np.loadtxt(tmp_path / "stats_car_detection.txt")
    scores = json.loads(command("score", tmp_path / "label_2", tmp_path / "results", "--json").stdout)
    assert list(scores) == ["easy", "moderate", "hard"]
    assert list(scores.values()) == pytest.approx(100 * curves[:, 1:].mean(axis=1), abs=0.001)
