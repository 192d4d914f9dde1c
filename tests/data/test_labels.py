import contextlib
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from testbed.data.labels import MAX_FILE_BYTES, MAX_OBJECTS, Label, format_results, read_labels, read_sequence
from testbed.errors import InputError

LINE = "Car 0.10 1 -1.5 100.00 50.00 180.00 95.00 1.5 1.6 3.9 1.0 1.7 20.0 -1.5"
CAR = Label("car", 0.1, 1, 100, 50, 180, 95)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("labels") / "000001.txt"

    def save(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return save


@pytest.mark.parametrize(
    "text",
    [
        LINE,
        f"\ufeff{LINE}\r\n\r\n",
        f"\r{LINE}\r",
        f"  {LINE}  \n".replace(" ", "\t"),
        LINE.replace("Car", "CAR"),
        LINE.replace("Car", '"Car"'),
        LINE.replace(" 1 ", " 1.00 "),
        LINE.replace(".00", ""),
        LINE.replace("100.00", "1e2"),
    ],
)
def test_ordinary_spellings_of_a_line_read_the_same(saved, text):
    assert read_labels(saved(text)) == [CAR]


def test_scores_unknown_classes_and_empty_files_are_read(saved):
    assert read_labels(saved(LINE.replace("Car", "Bus") + " 0.25")) == [CAR._replace(kind="bus", score=0.25)]
    assert read_labels(saved("")) == []


def test_a_tracking_file_is_grouped_by_frame(saved):
    assert read_sequence(saved(f"0 1 {LINE}\n2 1 {LINE}\n2 -1 {LINE}")) == {0: [CAR], 2: [CAR, CAR]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (LINE.replace("100.00", "nan"), ":1: left is 'nan'"),
        (f"{LINE}\n{LINE} inf", ":2: score is 'inf'"),
        (LINE.replace("95.00", "1e300"), "bottom is '1e300'"),
        (LINE.replace(".", ","), "truncation is '0,10'"),
        (LINE.replace("180.00", "80.00"), "ends before it starts"),
        (LINE.replace(" ", ";"), "separated by spaces"),
        ("0 0.5 0.5 0.1 0.1", "5 columns"),
        (f"Car {LINE}", "truncation is 'Car'"),
        (LINE.replace("Car", "1"), "type is '1'"),
        (LINE.encode("utf-16"), "UTF-8"),
        (f"{LINE}\n" * (MAX_OBJECTS + 1), f"limit of {MAX_OBJECTS}"),
        (b" " * (MAX_FILE_BYTES + 1), "limit of 16 MB"),
    ],
    ids=lambda value: str(value[:30]),
)
def test_a_bad_file_is_refused_by_its_cause(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_labels(saved(content))


def test_a_result_needs_its_score(saved):
    with pytest.raises(InputError, match="no score"):
        read_labels(saved(LINE), scored=True)


def test_a_written_result_reads_back(saved):
    car = Label("car", -1, -1, 1.25, 2.5, 30.75, 40, 0.875)
    assert read_labels(saved(format_results([car])), scored=True) == [car]


WORDS = st.one_of(st.sampled_from(LINE.split()), st.floats().map(str), st.text(max_size=4))
EDITS = st.lists(st.tuples(st.integers(0, 17), WORDS), max_size=3)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.sampled_from([(read_labels, ""), (read_sequence, "3 1 ")]), EDITS, st.binary(max_size=3))
def test_a_damaged_line_gives_finite_boxes_or_an_input_error(saved, form, edits, tail):
    read, prefix = form
    words = (prefix + LINE).split()
    for place, word in edits:
        words[place : place + 1] = [word]
    with contextlib.suppress(InputError):
        found = read(saved(" ".join(words).encode() + tail))
        for labels in found.values() if prefix else [found]:
            assert all(all(map(math.isfinite, o[1:])) and o.left <= o.right for o in labels)
