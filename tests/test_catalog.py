import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from typer.testing import CliRunner

from testbed.cli import app
from testbed.scenario import Scenario, load_scenario, shipped_scenarios
from testbed.scenario.documents import read_yaml

ROOT = Path(__file__).parents[1]
FILES = [*shipped_scenarios().values(), ROOT / "examples/highway.yaml", ROOT / "examples/faults.yaml"]


def printed(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(printed("schema"))
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def test_policies_are_listed_with_their_kind_and_are_all_documented():
    kinds = dict(re.findall(r"^(\S+) +(placement|split|unusable) ", printed("policies"), re.MULTILINE))
    assert {"dsso": "placement", "minco": "placement", "td3": "split", "uniform": "split"}.items() <= kinds.items()
    assert [name for name in kinds if f"`{name}`" not in (ROOT / "docs/policies.md").read_text()] == []


def test_scenarios_are_listed():
    assert re.search(r"^hsr +The rail paper", printed("scenarios"), re.MULTILINE)


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_a_printed_scenario_is_the_same_scenario_and_fits_the_schema(file, tmp_path, validator):
    copy = tmp_path / file.name
    copy.write_text(printed("scenarios", file))
    assert load_scenario(copy) == load_scenario(file)
    validator.validate(read_yaml(file))
    validator.validate(read_yaml(copy))


def test_every_key_is_in_the_printed_scenario_and_in_the_manual():
    schema = Scenario.model_json_schema()
    keys = {key for section in (schema, *schema["$defs"].values()) for key in section["properties"]}
    text, manual = printed("scenarios", "simple"), (ROOT / "docs/scenarios.md").read_text()
    assert [key for key in keys if f"{key}:" not in text or f"`{key}`" not in manual] == []


@pytest.mark.parametrize(
    "document",
    [
        {"duration_s": 1},
        {"extends": "nothing"},
        {"extends": "dsso", "durations": 1},
        {"extends": "dsso", "load": 0},
        {"extends": "dsso", "servers": {"count": 10_001}},
        {"extends": "dsso", "faults": [{"kind": "crash"}]},
    ],
)
def test_the_schema_refuses_what_loading_refuses(document, validator):
    assert not validator.is_valid(document)
