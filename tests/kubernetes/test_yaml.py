import base64
import json
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from testbed import InputError, RunError, load_scenario
from testbed.cli import app

ROOT = Path(__file__).parents[2]


def manifests(*arguments):
    CliRunner().invoke(app, ["manifests", *map(str, arguments)], catch_exceptions=False)


def documents(folder, kind=None):
    found = [each for path in sorted(folder.glob("*.yaml")) for each in yaml.safe_load_all(path.read_text())]
    return [each for each in found if kind in (None, each["kind"])]


def limits(folder):
    containers = {
        each["metadata"]["name"].removeprefix("testbed-"): each["spec"]["template"]["spec"]["containers"][0]
        for each in documents(folder, "Deployment")
    }
    return {name: each["resources"]["limits"] for name, each in containers.items() if name != "depot"}


def test_the_committed_manifests_are_current():
    manifests("--check", "--out", ROOT / "manifests")
    with pytest.raises(RunError, match="without --check"):
        manifests("--check", "--out", ROOT / "manifests", "--seed", "1")


def test_the_namespace_comes_first_and_all_requests_fit_in_three_quarters_of_a_core():
    found = documents(ROOT / "manifests")
    assert found[0]["kind"] == "Namespace"
    pods = [each["spec"]["template"]["spec"] for each in found if each["kind"] in ("Deployment", "Job")]
    assert len(pods) == 8 + 3
    assert sum(int(pod["containers"][0]["resources"]["requests"]["cpu"][:-1]) for pod in pods) <= 750
    assert not {"data", "stringData"} & documents(ROOT / "manifests", "Secret")[0].keys()


def test_fixed_limits_are_the_share_plus_the_headroom(tmp_path):
    # 2 vCPUs at 2.2 GHz do 100 frames of 44 million cycles a second: 0.5 s of host CPU, over 2 s of wall time.
    changes = ["servers.clock_ghz=[2.2, 4.4]", "servers.memory_gb=[1, 0.5]", "terminals.clock_ghz=1.1"]
    flags = ["--servers", 2, "--vcpu", 4, "--dilation", 2, "--frame-ms", 5]
    manifests("--out", tmp_path, *flags, *(f"--set={change}" for change in changes))
    assert limits(tmp_path) == {
        "es-1": {"cpu": "713m", "memory": "1G"},
        "es-2": {"cpu": "1025m", "memory": "500M"},
        "terminals": {"cpu": "1025m", "memory": "1G"},
    }
    assert "pods/resize" not in json.dumps(documents(tmp_path, "Role"))


def test_a_users_own_namespace_is_neither_made_nor_deleted(tmp_path):
    manifests("--out", tmp_path)
    manifests("--out", tmp_path, "--namespace", "1e3", "--image", "lab/edge:7", "--pull-policy", "Never")
    assert not documents(tmp_path, "Namespace")
    assert {each["metadata"]["namespace"] for each in documents(tmp_path)} == {"1e3"}
    text = (tmp_path / "30-workers.yaml").read_text()
    assert 'namespace: "1e3"' in text  # bare, kubectl would read a number
    assert text.count("image: lab/edge:7") == text.count("imagePullPolicy: Never") == 9


def test_the_scenario_and_its_trace_arrive_unchanged(tmp_path):
    source = ROOT / "datasets/traces/burst.yaml"
    manifests("--out", tmp_path / "yaml", "--scenario", source, "--set", 'description="a: $(b) #c\\n---\\né"')
    (stored,) = documents(tmp_path / "yaml", "ConfigMap")
    (tmp_path / "scenario.yaml").write_text(stored["data"]["scenario.yaml"])
    for name, content in stored["binaryData"].items():
        (tmp_path / name).write_bytes(base64.b64decode(content))
    arrived = load_scenario(tmp_path / "scenario.yaml")
    assert arrived.jobs.file.read_bytes() == source.with_suffix(".csv").read_bytes()
    assert arrived == load_scenario(source, {"description": "a: $(b) #c\n---\né", "jobs.file": arrived.jobs.file})


def test_a_storage_class_puts_the_results_on_a_claim(tmp_path):
    manifests("--out", tmp_path, "--storage-class", "fast")
    (claim,) = documents(tmp_path, "PersistentVolumeClaim")
    assert claim["spec"]["storageClassName"] == "fast"
    volumes = documents(tmp_path, "Deployment")[0]["spec"]["template"]["spec"]["volumes"]
    assert {"name": "depot", "persistentVolumeClaim": {"claimName": claim["metadata"]["name"]}} in volumes


def test_other_peoples_yaml_is_never_overwritten(tmp_path):
    (tmp_path / "30-workers.yaml").write_text("mine")
    with pytest.raises(InputError, match="name another --out"):
        manifests("--out", tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--namespace", "My Lab"], "lower-case"),
        (["--pull-policy", "never"], 'did you mean "Never"'),
        (["--image", "a b"], "NAME:TAG"),
        (["--frame-ms", "nan"], "--frame-ms"),
        (["--policy", f"{ROOT}/examples/thrifty.py:Thrifty"], "--backend kubernetes"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(tmp_path, arguments, message):
    with pytest.raises(InputError, match=message):
        manifests("--out", tmp_path / "out", *arguments)
    assert not (tmp_path / "out").exists()


def test_what_the_api_server_would_respell_is_spelt_its_way_so_that_a_second_apply_changes_nothing(tmp_path):
    # 1.25 x 1.28 + 0.4 = 2 cores; the 1.279999 keeps rounding from adding a millicore.
    changes = ["--set=servers.clock_ghz=11", "--set=servers.memory_gb=2"]
    manifests("--out", tmp_path, "--servers", 1, "--vcpu", 1.279999, *changes)
    assert limits(tmp_path)["es-1"] == {"cpu": "2", "memory": "2G"}
    (policy,) = documents(tmp_path, "NetworkPolicy")
    assert [port["protocol"] for rule in policy["spec"]["ingress"] for port in rule["ports"]] == ["TCP", "TCP"]


def test_a_label_reaches_the_orchestrator_with_its_policy(tmp_path):
    manifests("--out", tmp_path, "--policy", "ours=dsso+td3,minco")
    (job,) = documents(tmp_path, "Job")
    assert "--policy=ours=dsso+td3,minco" in job["spec"]["template"]["spec"]["containers"][0]["args"]
