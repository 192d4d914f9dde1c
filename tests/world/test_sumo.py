import gzip
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import testbed
from testbed.world import sumo
from testbed.world.sumo import read_fcd

RAILWAY = Path(__file__).parents[2] / "datasets/railway"
PLAIN = """<?xml version="1.0" encoding="UTF-8"?>
<fcd-export>
  <timestep time="100"><vehicle id="b" x="0" y="0"/><person id="p" x="1" y="1"/></timestep>
  <timestep time="102"><vehicle id="a" x="7" y="7"/><vehicle id="b" x="200" y="-20"/></timestep>
  <timestep time="104"><vehicle id="a" x="9" y="7"/></timestep>
  <timestep time="106"><vehicle id="b" x="600" y="-20"/></timestep>
  <timestep time="108"><vehicle id="b" x="800" y="-20"/></timestep>
</fcd-export>
"""
DEGREES = "".join(
    f'<timestep time="{t}"><vehicle id="a" x="{13.4 + t / 1000}" y="52.5" speed="70"/></timestep>' for t in range(5)
)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fcd")
    names = iter(range(10**9))

    def read(content, count=3, suffix=".xml"):
        path = folder / f"trace-{next(names)}{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_fcd(path, count)

    return read


def test_positions_are_interpolated_from_the_first_timestep_on(read):
    tracks = read(PLAIN)
    assert [tracks.position(0, time_s) for time_s in (0, 0.5, 2, 99)] == [0, 50 - 5j, 200 - 20j, 800 - 20j]
    assert [tracks.position(1, time_s) for time_s in (0, 3)] == [7 + 7j, 8 + 7j]


def test_a_terminal_is_present_only_while_its_vehicle_is_listed(read):
    tracks = read(PLAIN)
    present = [[time_s for time_s in range(10) if tracks.present(terminal, time_s)] for terminal in range(3)]
    assert present == [[0, 1, 2, 6, 7, 8], [2, 3, 4], []]


def test_gzip_a_byte_order_mark_and_windows_line_ends_change_nothing(read):
    assert read(gzip.compress(PLAIN.encode()), suffix=".xml.gz").position(0, 1) == 100 - 10j
    assert read("\ufeff" + PLAIN.replace("\n", "\r\n")).position(0, 1) == 100 - 10j


def test_more_vehicles_than_terminals_names_the_setting(read):
    with pytest.raises(testbed.InputError, match=r"2 vehicles, but 1 terminals; set terminals.count to 2"):
        read(PLAIN, count=1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not well-formed"),
        (PLAIN[:-30], "stopped early"),
        ("<routes/>", "not <fcd-export>"),
        ("<fcd-export/>", "no <vehicle>"),
        (PLAIN.replace("104", "101"), "line 5: the timestep at 101 s is not later"),
        (PLAIN.replace("104", "00:01:44"), "human-readable-time"),
        (PLAIN.replace('x="9"', 'x="nan"'), 'line 5: <vehicle> has x="nan"'),
        (PLAIN.replace('x="9"', ""), "has no x"),
        (PLAIN.replace('id="a" x="7"', 'id="b" x="7"'), "twice"),
        (f"<fcd-export>{DEGREES}</fcd-export>", "degrees, not metres"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><fcd-export>&b;</fcd-export>', "entity is not allowed"),
        ("<fcd-export>" + "<a>" * 100, "nested deeper"),
        ('<fcd-export a="' + "b" * 5 * 2**20, "longer than the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_trace_is_refused_with_its_cause(read, text, message):
    with pytest.raises(testbed.InputError, match=rf"trace-\d+.xml: .*{message}"):
        read(text)


def test_gzip_that_is_damaged_or_unpacks_past_the_limit_is_refused(read):
    with pytest.raises(testbed.InputError, match="damaged gzip"):
        read(gzip.compress(PLAIN.encode())[:-20], suffix=".gz")
    with pytest.raises(testbed.InputError, match="unpacks to more than the limit"):
        read(gzip.compress(b" " * 10**6) * (sumo.MAX_BYTES // 10**6 + 1), suffix=".gz")


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 1000), min_size=2, unique=True), st.floats(-100, 100), st.floats(0, 1))
def test_uniform_motion_is_recovered_between_any_samples(read, times_s, speed, along):
    steps = (f'<timestep time="{t}"><vehicle id="v" x="{speed * t}" y="3"/></timestep>' for t in sorted(times_s))
    tracks = read(f"<fcd-export>{''.join(steps)}</fcd-export>")
    elapsed_s = along * (max(times_s) - min(times_s))
    assert tracks.present(0, elapsed_s)
    assert tracks.position(0, elapsed_s) == pytest.approx(complex(speed * (min(times_s) + elapsed_s), 3), abs=1e-6)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(
    st.integers(0, len(PLAIN)),
    st.integers(0, 40),
    st.binary(max_size=4) | st.text('<>/"&e-9', max_size=4).map(str.encode),
)
def test_a_damaged_trace_is_read_sanely_or_refused(read, start, length, junk):
    try:
        tracks = read(PLAIN.encode()[:start] + junk + PLAIN.encode()[start + length :], count=9)
    except testbed.InputError as error:
        assert "\n" not in str(error)
    else:
        assert abs(tracks.position(0, 1.5)) < 2e9


def test_real_sumo_drives_the_example_railway_past_every_station(tmp_path):
    pytest.importorskip("sumo")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    subprocess.run(["sh", RAILWAY / "make-trace.sh", tmp_path / "new.xml"], check=True, env=os.environ | {"PATH": path})
    for file in (tmp_path / "new.xml", RAILWAY / "railway.fcd.xml"):
        tracks = read_fcd(file, 6)
        assert (tracks.position(0, 10.5) - tracks.position(0, 0)).real == pytest.approx(1050, rel=0.01)  # 100 m/s
        assert not tracks.present(0, 45)
        changed = {"mobility.file": file}
        tasks = testbed.run(
            RAILWAY / "railway.yaml", "no-partition", backend="sim", settings=changed, out=tmp_path / file.stem
        ).tasks
        assert set(tasks.terminal) == set(range(6))
        passed = tasks[tasks.terminal == 0].sort_values("ready_s").servers.str[0].unique().tolist()
        assert passed == [f"es-{number}" for number in range(1, 11)]
