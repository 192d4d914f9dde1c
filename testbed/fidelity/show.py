"""fidelity.json in the terminal."""

import json
from pathlib import Path

from rich import box
from rich.table import Table

from testbed.display.summary import figure, plain_console
from testbed.fidelity.checks import BOUNDS

_LINES = {
    "timer_error": "Timer, against CPU time / share",
    "model_error": "Model, against cycles / speed",
    "quota_error": "The kernel's quota alone, for contrast",
    "link_error": "Links",
    "timer_short_error": "Timer, under 100 ms",
    "link_short_error": "Links, under 100 ms",
    "wait_error": "Waits, against Lindley's recursion",
}
_SINGLES = {
    "sim_latency_error": "Simulator: mean latency",
    "sim_p95_error": "Simulator: 95th percentile",
    "sim_energy_error": "Simulator: energy",
    "sim_drops_error": "Simulator: drop ratio, in points",
    "rank_swaps": "Simulator: pairs ranked the other way",
    "isolation_shift": "Latency moved by an overloaded neighbour",
    "dilation_shift": "Latency moved by twice the dilation",
}


def _text(key: str, value: float | None) -> str:
    if key.endswith("_s"):
        return "-" if value is None else f"{value * 1000:.2f} ms"
    return figure(value, "g" if key == "rank_swaps" else ".2%")


def show(folder: Path, as_json: bool) -> None:
    text = (folder / "fidelity.json").read_text(encoding="utf-8")
    result, errors = json.loads(text), plain_console(stderr=True)
    if as_json:
        print(text, end="")
    else:
        table = Table("error", "measured", "bound", "", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        rows = {
            f"{stem}_{name}{unit}": f"{title}: {name}"
            for stem, title in _LINES.items()
            for name in ("median", "p95")
            for unit in ("", "_s")
        }
        for key, title in (rows | _SINGLES).items():
            if key in result:
                missed = "MISSED" if key in result["misses"] else ""
                table.add_row(
                    title, _text(key, result[key]), _text(key, BOUNDS.get(key)), missed, style=missed and "red"
                )
        console = plain_console()
        console.print(f"{result['scenario']} on {result['backend']}, dilation {result['dilation']:g}", style="bold")
        console.print(table)
        console.print(f"trusted: {str(result['trusted']).lower()}")
    for reason in result["distrust"]:
        errors.print(f"UNTRUSTED: {reason}", style="bold red")
    errors.print(f"Figures and samples: {folder}", soft_wrap=True)
