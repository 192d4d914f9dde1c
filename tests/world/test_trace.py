from math import nan
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import testbed
from testbed.world import trace
from testbed.world.trace import read_trace

SAMPLES = Path(__file__).parents[2] / "datasets/traces"
PLAIN = "time_s,terminal,size_mbit,deadline_s\n0.5,terminal-2,16.5,\n2,terminal-1,,1.25\n"
EXPECTED = [[0.5, 2], [1, 0], [16.5, nan], [nan, 1.25]]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("traces")
    names = iter(range(10**9))

    def read(content, terminals=3):
        path = folder / f"entrée {next(names)}.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_trace(path, terminals)

    return read


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace(",", ";").replace(".", ","),
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", " , "),
        "Arrivals, day one\n\n# a note\n" + PLAIN.replace("\n", "\n,,,\n"),
        ',Deadline (s),TIME_S,Size Mbit,terminal,remarks\n0,1.25,2e0,NaN,1.0,a\n1,,"0.5",1.65E+1,2,b',
    ],
)
def test_a_trace_reads_the_same_however_it_was_saved(read, text):
    np.testing.assert_equal(list(read(text)), EXPECTED)


def test_rows_without_a_terminal_are_dealt_in_turn(read):
    assert read("time_s\n3\n1\n2\n0\n").terminals.tolist() == [0, 1, 2, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header with time_s"),
        ("time_s\n", "no jobs"),
        ("time_s,size_mb\n1,2\n", 'line 1: unknown column "size_mb"; did you mean "size_mbit"'),
        ("time,terminal\n1,2\n", 'did you mean "time_s"'),
        ("time_s,time_s\n1,2\n", "two columns"),
        ("time_s\n1\n-1\n", 'line 3: time_s is "-1"'),
        ("time_s\n1798761600\n", "from the start of the run"),
        ("time_s,size_mbit\n,1\n", "line 2: time_s"),
        ("time_s,size_mbit\n1,0\n", "line 2: size_mbit"),
        ("time_s,deadline_s\n1,inf\n", "line 2: deadline_s"),
        ("time_s,terminal\n1,0\n", 'no terminal "0"'),
        ("time_s,terminal\n1,terminal-4\n", "terminal-1 ... terminal-3"),
        ("time_s\n#VALUE!\n1\n", "line 2: time_s"),
        ("time_s\n1,5\n", "decimal comma"),
        ('time_s\n"1,500"\n', "ambiguous"),
        ("time_s;size_mbit\n1.500;2,5\n", "ambiguous"),
        ("time_s\n" + "1" * 20_000, "line 2 is longer than the limit"),
        ("time_s\n1\n".encode("utf-16"), "CSV UTF-8"),
    ],
)
def test_a_bad_trace_is_refused_with_its_place(read, text, message):
    with pytest.raises(testbed.InputError, match=rf"entrée \d+.csv: .*{message}"):
        read(text)


def test_a_trace_past_its_limits_is_refused(read, tmp_path):
    with pytest.raises(testbed.InputError, match="limit of 5000000 lines"):
        read("time_s\n" + "1\n" * trace.MAX_LINES)
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(trace.MAX_BYTES + 1)
    with pytest.raises(testbed.InputError, match="limit of 200 MB"):
        read_trace(tmp_path / "huge.csv", 1)


def test_a_file_is_parsed_once_until_it_changes(tmp_path):
    path = tmp_path / "jobs.csv"
    path.write_text("time_s\n1\n")
    assert read_trace(path, 1) is read_trace(path, 1)
    path.write_text("time_s\n2.5\n")
    assert read_trace(path, 1).times_s.tolist() == [2.5]


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.floats(0, 1e9), st.integers(1, 3), st.floats(1e-3, 1e6)), min_size=1), st.sampled_from(",;\t")
)
def test_any_rows_come_back_exactly_and_in_time_order(read, rows, separator):
    lines = [separator.join(map(str, row)) for row in [("time_s", "terminal", "size_mbit"), *rows]]
    times, terminals, sizes, _ = read("\n".join(lines))
    assert list(zip(times, terminals + 1, sizes, strict=True)) == sorted(rows, key=lambda row: row[0])


@settings(derandomize=True, deadline=None, max_examples=400)
@given(
    st.integers(0, len(PLAIN)),
    st.integers(0, 9),
    st.binary(max_size=6) | st.text('",;\n\r.-e\0#²', max_size=6).map(str.encode),
)
def test_a_damaged_trace_is_read_sanely_or_refused(read, start, length, junk):
    try:
        arrivals = read(PLAIN.encode()[:start] + junk + PLAIN.encode()[start + length :])
    except testbed.InputError as error:
        assert "\n" not in str(error)
    else:
        assert (np.diff(arrivals.times_s, prepend=0) >= 0).all()
        assert set(arrivals.terminals) <= {0, 1, 2}


def test_the_sample_trace_is_replayed_job_for_job(tmp_path):
    import pandas as pd

    rows = pd.read_csv(SAMPLES / "burst.csv")
    jobs = testbed.run(SAMPLES / "burst.yaml", "myopic", backend="sim", out=tmp_path).jobs.sort_values("job")
    assert jobs.arrival_s.tolist() == pytest.approx(rows.time_s.tolist())
    assert [f"terminal-{index + 1}" for index in jobs.terminal] == rows.terminal.tolist()
    assert (jobs.deadline_s == 0.8).tolist() == rows.deadline_s.notna().tolist()
    assert (jobs["items"] * 1.1).tolist() == pytest.approx(rows.size_mbit.tolist(), abs=0.56)
