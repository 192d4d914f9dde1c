"""YAML as people type it, within limits, and validation errors as one line."""

import gc
import re
from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError

from testbed.errors import InputError, suggest

MAX_BYTES = 1_000_000
MAX_DEPTH = 32
MAX_VALUES = 80_000
"""With aliases expanded. Long text counts as one more value for every 100 characters."""

M = TypeVar("M", bound=BaseModel)
_TAG = "tag:yaml.org,2002:"
_DECIMAL = r"[-+]?(\d[\d_]*\.?[\d_]*|\.\d[\d_]*)([eE][-+]?\d+)?"


class _Loader(yaml.CSafeLoader):
    """YAML 1.2's scalars (1e-28 is a number, 010 is ten, no is text), and no duplicate keys."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen: dict[str, int] = {}
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                line = key.start_mark.line + 1
                if key.value in seen:
                    raise InputError(f'line {line}: "{key.value}" is already set on line {seen[key.value]}; keep one')
                seen[key.value] = line
        return super().construct_mapping(node, deep)


class _Dumper(yaml.SafeDumper):
    """Quotes text that either YAML version would take for a number."""

    def ignore_aliases(self, data: Any) -> bool:
        return True


for _kind, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?\d[\d_]{0,30}",
    "float": rf"{_DECIMAL}|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)",
    "merge": r"<<",
}.items():
    for _class in (_Loader, _Dumper):
        _class.add_implicit_resolver(_TAG + _kind, re.compile(f"(?:{_pattern})$"), None)
_Loader.add_constructor(_TAG + "int", lambda _, node: int(node.value.replace("_", "")))


def _check_size(text: str | bytes) -> None:
    """Walk the events once before anything is built, so that an alias bomb is refused unexpanded."""
    values = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
            sizes[event.anchor] = MAX_VALUES  # an alias of a collection inside itself never ends
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = values - before
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1 + len(event.value) // 100
        values += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent | yaml.ScalarEvent) else 1
        if len(opened) > MAX_DEPTH:
            raise InputError(f"nested deeper than the limit of {MAX_DEPTH}")
        if values > MAX_VALUES:
            raise InputError(f"more than the limit of {MAX_VALUES} values, with aliases expanded")


def _unshared(value: Any) -> Any:
    """A copy for each use of an alias, so that a setting changes only the place that it names."""
    if isinstance(value, dict):
        return {key: _unshared(item) for key, item in value.items()}
    return [_unshared(item) for item in value] if isinstance(value, list) else value


def parse_yaml(text: str | bytes, place: str) -> Any:
    collecting = gc.isenabled()
    gc.disable()  # nothing here is garbage yet, and looking for some takes half of a large file's time
    try:
        _check_size(text)
        return _unshared(yaml.load(text, _Loader))
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        cause = f"{error.problem} {error.context or ''}".strip()
        if "cannot start any token" in cause or "tab character" in cause:
            cause += "; indent with spaces, and quote text that starts with @, % or `"
        elif "mapping values are not allowed" in cause:
            cause += "; check the indentation, and that each colon here and just above has a plain space after it"
        raise InputError(f"{place}: {line}{cause}") from None
    except yaml.reader.ReaderError as error:
        raise InputError(f"{place}: {error.reason} at byte {error.position}; save it as UTF-8 text") from None
    except RecursionError:  # aliases of aliases nest deeper than the text does
        raise InputError(f"{place}: nested deeper than the limit of {MAX_DEPTH}") from None
    except (ValueError, LookupError, AttributeError, TypeError) as error:  # a value that does not fit its !!tag
        raise InputError(f"{place}: {error}") from None
    finally:
        if collecting:
            gc.enable()


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES} bytes")
    document = parse_yaml(content, str(path))
    if not isinstance(document, dict):
        raise InputError(f'{path}: expected lines of "key: value"')
    return document


def dump_yaml(document: Any) -> str:
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None)


def dump_inline(value: Any) -> str:
    """One value on one line."""
    style = '"' if isinstance(value, str) and not value.isprintable() else None
    return yaml.dump(
        [value], Dumper=_Dumper, sort_keys=False, default_flow_style=True, default_style=style, width=10**9
    )[1:-2]


def validated(model: type[M], document: Any, place: str) -> M:
    try:
        return model.model_validate(document)
    except ValidationError as failure:
        # A misspelt key also shows as a missing one, and only the first has a suggestion.
        error = min(failure.errors(include_url=False), key=lambda error: error["type"] != "extra_forbidden")
    steps = [step for step in error["loc"] if not (isinstance(step, str) and step in ("<list>", "<count>"))]
    key = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).lstrip(".")
    if error["type"] == "extra_forbidden":
        keys = _keys_at(model, steps[:-1])
        homes = [f'"{home}.{steps[-1]}"' for home in keys if steps[-1] in _keys_at(model, [*steps[:-1], home])]
        # A key in the wrong section, or indented too little.
        way_out = f"did you mean {' or '.join(homes)}?" if homes else suggest(str(steps[-1])[:200], keys)
        cause = f"unknown key; {way_out}"
    elif error["type"] == "missing":
        cause = "missing"
    elif error["type"] == "value_error":
        cause = error["msg"].removeprefix("Value error, ")
    elif error["type"] == "model_type":
        cause = f"should be a section with the keys {', '.join(_keys_at(model, steps))}"
    else:
        cause = f"{error['msg'].removeprefix('Input ')} (got {error['input']!r:.60})"
    raise InputError(" ".join(": ".join(filter(None, (place, key, cause))).splitlines()))


def models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from models_in(argument)


def _keys_at(model: type[BaseModel], steps: list[int | str]) -> list[str]:
    for step in steps:
        if step in model.model_fields:
            model = next(models_in(model.model_fields[str(step)].annotation), model)
    return list(model.model_fields)
