"""Changes to a scenario as users give them: after --set, in a sweep file, or from Python."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

_SECTIONS = ("servers", "terminals", "mobility", "radio", "jobs", "work", "background", "weights", "limits")


def plain(value: Any) -> Any:
    """Ranges, arrays and paths as a file would hold them."""
    if isinstance(value, Mapping):
        return {key: plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(inner) for inner in value]
    if isinstance(value, Path):
        return str(value)
    return value.tolist() if hasattr(value, "tolist") else value


def by_key(settings: Mapping[str, Any] | None) -> dict[str, Any]:
    """{"radio": {"noise_dbm": -90}} as {"radio.noise_dbm": -90}, so that the section's other keys keep their values."""
    keys: dict[str, Any] = {}
    for key, value in plain(settings or {}).items():
        if key in _SECTIONS and isinstance(value, dict) and (value or key != "background"):  # {} turns that one on
            # vcpu clears total_vcpu, so it goes first.
            keys |= {f"{key}.{inner}": value[inner] for inner in sorted(value, key=lambda inner: inner != "vcpu")}
        else:
            keys[key] = value
    return keys
