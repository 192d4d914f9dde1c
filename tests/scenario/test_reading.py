"""Scenario files as people save them, and as they get them wrong."""

import pytest

from testbed import InputError, load_scenario
from testbed.request import scenario_of
from testbed.scenario import shipped_scenarios
from testbed.scenario.loading import parse_settings

TEXT = shipped_scenarios()["dsso"].read_text()
BOMB = "a: &a [1, 1]\n" + "".join(
    f"{new}: &{new} [{f'*{old}, ' * 9}]\n" for old, new in zip("abcdefgh", "bcdefghi", strict=True)
)


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "mes scénarios" / "dsso.yaml"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_scenario(path)

    return load


@pytest.mark.parametrize(
    "content",
    [
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        f"---\n{TEXT}...\n",
        TEXT.replace("\n", "  \n\n"),
        TEXT.replace("1e-28", "0.1E-27").replace("mhz: 20", "mhz: 2e1").replace("count: 8", "count: 08"),
        TEXT.replace("duration_s: 15", 'duration_s: "15"'),
    ],
    ids=["crlf", "cr", "bom", "utf-16", "markers", "blanks", "numbers", "quoted"],
)
def test_ordinary_variations_give_the_same_scenario(load, content):
    assert load(content) == load_scenario("dsso")


def test_an_exponent_without_a_point_is_a_number(load):
    assert load("extends: dsso\njobs: {cycles_per_bit: 20e6}").jobs.cycles_per_bit == 20_000_000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("duration: 5", 'duration: unknown key; did you mean "duration_s"'),
        ("jobs: {Deadline_s: 1}", 'jobs.Deadline_s: unknown key; did you mean "deadline_s"'),
        ("deadline_s: 1", 'deadline_s: unknown key; did you mean "jobs.deadline_s"'),
        ("slices: [{server: {es-1: 1}}]", r'slices\[0\].server: unknown key; did you mean "servers"'),
        ("load: 1\nload: 2", 'line 3: "load" is already set on line 2'),
        ("load: .nan", "load: should be a finite number"),
        ("load: .inf", "load: should be a finite number"),
        ("load: 0", "load: should be greater than 0"),
        ("load: -1", "load: should be greater than 0"),
        ("load: true", "load: should be a number"),
        ("load: 1,5", "load: should be a valid number"),
        ("radio: {noise_dbm: false}", "radio.noise_dbm: should be a number"),
        ("radio: {bandwidth_mhz: 20e6}", "radio.bandwidth_mhz: .*check the unit"),
        ("servers: {clock_ghz: 2.4e9}", "servers.clock_ghz.*check the unit"),
        ("servers: {clock_ghz: 2400}", "servers.clock_ghz.*check the unit"),
        ("jobs: {deadline_s: [2, 1]}", "jobs.deadline_s: should be .least, most."),
        ("jobs:\n\tdeadline_s: 1", "line 3: .*indent with spaces"),
        ("jobs: {tasks: [{name: a, share: 0.5, after: [b]}, {name: b, share: 0.5, after: [a]}]}", "cycle: a -> b -> a"),
        ("jobs: {tasks: [{name: a, share: 0.5}]}", "shares add up to 0.5"),
        ("slices: [{servers: {es-9: 1}}]", 'no server "es-9"'),
        ("slices: [{servers: {es-1: 0.6}}, {servers: {es-1: 0.6}}]", "shares of es-1 add up to 1.2"),
        ("faults: [{kind: slow, target: es-1, at_s: 1}]", "needs factor"),
        ("faults: [{kind: cut, target: es-1, at_s: 1}]", 'no slice "es-1"'),
        ("jobs: {arrivals: trace, file: gone.csv}", "there is no file"),
        pytest.param(f"jobs: {{arrivals: trace, file: {'x' * 5000}}}", "there is no file", id="long-path"),
        ("load: !!python/object/apply:os.getcwd []", "line 2: could not determine a constructor"),
        ("servers: {count: 10001}", "servers.count: .*10000"),
        ("terminals: {count: 100001}", "terminals.count: .*100000"),
        ("slices: 1001", "slices: .*1000"),
        ("slices: 1000\nslicing: shared\nservers: {count: 10000}", "over 100000 lanes"),
        ("slices: 1000\nradio: {access_points: 1000}", "access points"),
        ("duration_s: 1e9", "jobs, over the limit"),
        pytest.param("jobs: {tasks: [" + "{name: a, share: 0.001}," * 1001 + "]}", "jobs.tasks: .*1000", id="dag"),
        pytest.param("#" * 1_000_001, "larger than the limit", id="size"),
        pytest.param("load: " + "[" * 100_000, "nest(ed deeper|ing depth)", id="nesting"),
        pytest.param("load: " + "[" * 40 + "]" * 40, "nested deeper", id="some-nesting"),
        pytest.param(BOMB, "aliases expanded", id="aliases"),
        pytest.param("load: &a [*a]", "aliases expanded", id="self-alias"),
        pytest.param(f"a: &a {'x' * 400_000}\nb: [{'*a,' * 100_000}]", "aliases expanded", id="long-aliases"),
    ],
)
def test_a_mistake_is_one_line_that_names_the_file_and_the_cause(load, text, message):
    with pytest.raises(InputError, match=f"dsso.yaml: .*{message}") as error:
        load(f"extends: dsso\n{text}\n")
    assert "\n" not in str(error.value)


def test_settings_reach_into_sections_and_lists():
    settings = parse_settings(["jobs.deadline_s=[1, 2]", "jobs.tasks[1].local_only=true", "servers.vcpu=2"])
    scenario = load_scenario("dsso", settings)
    assert (scenario.jobs.deadline_s, scenario.jobs.tasks[1].local_only) == ((1, 2), True)
    assert (scenario.servers.vcpu, scenario.servers.total_vcpu) == ([2], None)


def test_setting_one_use_of_an_alias_leaves_the_other(tmp_path):
    path = tmp_path / "twice.yaml"
    path.write_text("extends: dsso\nfaults: [&one {kind: crash, target: es-1, at_s: 1}, *one]")
    assert [fault.at_s for fault in load_scenario(path, {"faults[1].at_s": 5}).faults] == [1, 5]


def test_both_ways_to_give_vcpus_mean_the_same_in_either_order(load):
    for keys in ("total_vcpu: 16, vcpu: 1", "vcpu: 1, total_vcpu: 16"):
        assert load(f"extends: dsso\nservers: {{{keys}}}").servers.total_vcpu == 16


def test_a_section_given_as_a_setting_changes_only_the_keys_that_it_states():
    typed = load_scenario("hsr", parse_settings(["radio={bandwidth_mhz: 50}"])).radio
    assert typed == scenario_of("hsr", {"radio": {"bandwidth_mhz": 50}}).radio
    assert (typed.bandwidth_mhz, typed.channel, typed.noise_dbm) == (50, "winner-d2a", -100)
    assert scenario_of("dsso", {"servers": {"total_vcpu": 16, "vcpu": 1}}).servers.total_vcpu == 16
    assert scenario_of("hsr", {"background": {}}).background.share == 0.75


def test_load_scenario_keeps_the_other_keys_of_a_section():
    radio = load_scenario("hsr", {"radio": {"bandwidth_mhz": 50}}).radio
    assert (radio.bandwidth_mhz, radio.channel, radio.noise_dbm) == (50, "winner-d2a", -100)
