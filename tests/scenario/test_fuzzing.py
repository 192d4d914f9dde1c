"""Whatever the input, a reader gives a result or an InputError. FUZZ_EXAMPLES lengthens the search."""

import os
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import testbed
from testbed import InputError, Run, Scenario, load_scenario
from testbed.scenario import shipped_scenarios
from testbed.scenario.loading import parse_settings

fuzzed = settings(derandomize=True, deadline=None, database=None, max_examples=int(os.getenv("FUZZ_EXAMPLES", "200")))
SCHEMA = Scenario.model_json_schema()
KEYS = [*SCHEMA["properties"], "vcpu", "extends", "jobs.tasks[0].share", "jobs.tasks.9", "name.0", "slices[0]"] + [
    f"{name.lower()}.{key}" for name, section in SCHEMA["$defs"].items() for key in section["properties"]
]
WORDS = [
    *"[]{},:-?|>'\"#\n\t\0~é", ": ", "- ", "&a ", "*a", "<<: ", "!!binary ", "!!set ", "!!int ", "!!float ", "!!bool ",
    "!!timestamp ", "!!omap ", "!!map ", "null", "true", ".nan", "1e999", "1e-9", "1e9", "0", "1", "-1", "9" * 5000,
    '"\\0"', '"\\ud800"', "\udc80", "~nobody", "vcpu", "es-1", "[]", "{}",
]  # fmt: skip
soup = st.lists(st.sampled_from(WORDS), max_size=5).map("".join)
edits = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 12), soup), min_size=1, max_size=3)


def mutated(content, edits):
    for where, length, text in edits:
        start = int(where * len(content))
        content = content[:start] + text.encode(errors="surrogateescape") + content[start + length :]
    return content


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    faults = [{"kind": "crash", "target": "es-1", "at_s": 0.1, "for_s": 0.1}]
    out = tmp_path_factory.mktemp("run")
    return testbed.run("hsr", "uniform", backend="sim", duration=1, settings={"faults": faults}, out=out).path


@fuzzed
@given(st.sampled_from(list(shipped_scenarios().values())), edits)
def test_a_damaged_scenario(folder, source, edits):
    (folder / "fuzz.yaml").write_bytes(mutated(source.read_bytes(), edits))
    with suppress(InputError):
        assert load_scenario(folder / "fuzz.yaml").duration_s > 0


@fuzzed
@given(st.just("dsso") | st.just("hsr") | soup, st.lists(st.tuples(st.sampled_from(KEYS) | soup, soup), max_size=2))
def test_any_name_and_settings(source, pairs):
    with suppress(InputError):
        assert load_scenario(source, parse_settings([f"{key}={value}" for key, value in pairs])).duration_s > 0


@fuzzed
@given(st.sampled_from(["run.json", "scenario.yaml", "jobs.jsonl", "tasks.jsonl", "faults.jsonl"]), edits)
def test_a_damaged_run_folder(folder, name, edits):
    content = (folder / name).read_bytes()
    (folder / name).write_bytes(mutated(content, edits))
    try:
        with suppress(InputError):
            run = Run(folder)
            assert run.scenario.duration_s > 0
            assert all("policy" in table for table in (run.summary, run.jobs, run.tasks, run.faults))
    finally:
        (folder / name).write_bytes(content)
