"""A run as plain YAML for `kubectl apply -f FOLDER`, which goes through the files in the order of their names."""

import base64
from pathlib import Path
from typing import Any

import yaml

from testbed.errors import InputError
from testbed.kubernetes import objects
from testbed.kubernetes.objects import Json, Site
from testbed.kubernetes.quota import starting_millicores
from testbed.request import Request
from testbed.scenario.documents import dump_yaml
from testbed.scenario.loading import FILE_SECTIONS
from testbed.scenario.schema import Scenario

RUN, NAMESPACE = "testbed", "edge-testbed"
HEADER = "# Written by `testbed manifests`.\n"
_MAX_INPUT_BYTES = 240_000
"""`kubectl apply` keeps a copy of each object in an annotation, and those are limited to 256 KiB."""


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        # Go's YAML reads 1e3 and y as a number and a truth value, which PyYAML does not, and so would not quote.
        ambiguous = tag.endswith(":str") and (value[:1].isdigit() or value in ("y", "n"))
        return super().represent_scalar(tag, value, "|" if "\n" in value else '"' if ambiguous else style)


def _scenario_map(site: Site, scenario: Scenario) -> Json:
    document, traces = scenario.model_dump(mode="json", exclude_none=True), {}
    for section in FILE_SECTIONS:
        if source := document[section].get("file"):
            document[section]["file"] = name = f"{section}-trace" + (".gz" if source.lower().endswith(".gz") else "")
            with Path(source).open("rb") as file:
                traces[name] = base64.b64encode(file.read(_MAX_INPUT_BYTES)).decode()
    text = dump_yaml(document)
    if len(text) + sum(map(len, traces.values())) > _MAX_INPUT_BYTES:
        raise InputError(
            "the scenario and its traces are too large for a ConfigMap; use `testbed run --backend kubernetes`"
        )
    extra = {"binaryData": traces} if traces else {}
    return site.document("v1", "ConfigMap", "scenario", data={"scenario.yaml": text}, **extra)


def render(request: Request, frame_ms: float, storage_class: str | None = None) -> dict[str, str]:
    """The files by name. A namespace that the user names is taken to exist, and is never made or deleted."""
    for piece in (piece for recipe in request.policies for piece in recipe.pieces):
        if piece.source or piece.weights:
            raise InputError(f"policy {piece.name}: manifests carry no files; use `testbed run --backend kubernetes`")
    cluster, scenario = request.cluster, request.scenario
    image = cluster.image or objects.default_image([recipe.name for recipe in request.policies])
    policies = [one.name if one.label == one.name else f"{one.label}={one.name}" for one in request.policies]
    site = Site(RUN, cluster.namespace or NAMESPACE, image, cluster.pull_policy or "IfNotPresent")
    arguments = [f"--policy={','.join(policies)}", f"--seed={request.seed}"]
    arguments += [f"--dilation={request.dilation}"] if request.dilation else []
    claims = [objects.claim(site, storage_class)] if storage_class else []
    storage = {"persistentVolumeClaim": {"claimName": f"{RUN}-depot"}} if claims else {"emptyDir": {}}
    files = {
        "00-namespace.yaml": [] if cluster.namespace else [objects.namespace(NAMESPACE)],
        "10-access.yaml": [
            *objects.access(site, resize=request.dilation is None),
            objects.secret(site),
            objects.network_policy(site),
        ],
        "20-depot.yaml": [*claims, site.deployment("depot", objects.depot_pod(site, storage))],
        "30-workers.yaml": objects.workers(site, scenario, starting_millicores(scenario, request.dilation, frame_ms)),
        "40-orchestrator.yaml": [
            _scenario_map(site, scenario),
            objects.orchestrator(site, arguments, {"configMap": {"name": f"{RUN}-scenario"}}),
        ],
    }
    return {
        name: HEADER + yaml.dump_all(documents, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)
        for name, documents in files.items()
        if documents
    }


def present(folder: Path) -> dict[str, str]:
    """What `kubectl apply -f` would read there."""
    paths = [path for path in folder.glob("*") if path.suffix in (".yaml", ".yml", ".json")]
    return {path.name: path.read_text("utf-8-sig", "replace") for path in paths}


def write(files: dict[str, str], folder: Path) -> None:
    """Replaces earlier manifests, and nothing else."""
    try:
        earlier = present(folder)
        if foreign := sorted(name for name, text in earlier.items() if not text.startswith(HEADER)):
            raise InputError(f"{folder / foreign[0]} would be applied along with the manifests; name another --out")
        folder.mkdir(parents=True, exist_ok=True)
        for name in earlier.keys() - files.keys():
            (folder / name).unlink()
        for name, text in files.items():
            (folder / name).write_text(text, "utf-8")
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from None
