"""Run the papers' sweeps, redraw the figures in this folder, and print and rewrite the two pages' tables."""

import re
import sys
import tempfile
from argparse import ArgumentParser
from collections.abc import Iterable
from pathlib import Path

import claims
import pandas as pd
from claims import COST, DROPS, ENERGY, LATENCY, THROUGHPUT
from PIL import Image

import testbed
from testbed.reports.learning import Training
from testbed.reports.statistics import estimate
from testbed.reports.studies import METRICS
from testbed.reports.style import PAGE_IN, Looks, panels, paper, render

HERE = Path(__file__).parent
SHOWN = {metric.field: (metric.title, metric.scale) for metric in METRICS} | {"reward": ("Training reward", 1)}


def draw(name: str, table: pd.DataFrame, axis: str, title: str, metrics: list[str], log: bool = False) -> None:
    looks = Looks(table.policy)
    with paper():
        figure, row = panels(1, len(metrics), width_in=PAGE_IN)
        for axes, metric in zip(row, metrics, strict=True):
            label, scale = SHOWN[metric]
            for policy, rows in table.groupby("policy", sort=False):
                points = {at: estimate((values * scale).tolist()) for at, values in rows.groupby(axis)[metric]}
                means, margins, _ = zip(*points.values(), strict=True)
                axes.errorbar(list(points), means, margins, label=policy, capsize=2, **looks.line(policy))
            axes.set(xlabel=title, ylabel=label, yscale="log" if log and metric == LATENCY else "linear")
            axes.set_xticks(sorted(set(table[axis])))
        figure.legend(*row[0].get_legend_handles_labels(), loc="outside lower center", ncols=6)
        (HERE / f"{name}.png").write_bytes(render(figure, "png"))
    Image.open(HERE / f"{name}.png").convert("RGB").quantize(128, Image.Quantize.FASTOCTREE).save(HERE / f"{name}.png")


def markdown(head: list[str], rows: Iterable[Iterable[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [head, ["---"] * len(head), *rows])


def means(table: pd.DataFrame, metrics: list[str]) -> str:
    def cell(values: pd.Series, scale: float) -> str:
        mean, margin, _ = estimate((values * scale).tolist())
        digits = 3 if scale == 1 and mean < 10 else 1
        return f"{mean:.{digits}f} ± {margin:.{digits}f}"

    groups = table.groupby("policy", sort=False)
    rows = ([f"`{policy}`", *(cell(group[m], SHOWN[m][1]) for m in metrics)] for policy, group in groups)
    return markdown(["Policy", *(SHOWN[metric][0] for metric in metrics)], rows)


def verdicts(columns: dict[str, claims.Claims]) -> str:
    rows = ([row[0][0], *(verdict for _, verdict in row)] for row in zip(*columns.values(), strict=True))
    return markdown(["The paper's claim", *columns], rows)


def rewrite(page: str, tables: dict[str, str]) -> None:
    """Each table takes the place of the one under its marker."""
    text = (HERE.parent / page).read_text(encoding="utf-8")
    for name, table in tables.items():
        print(f"{page}: {name}\n{table}")
        marker = f"<!-- redrawn: {name} -->\n"
        before, after = text.split(marker)
        text = before + marker + table + re.sub(r"\A(\|.*\n)*", "", after)
    (HERE.parent / page).write_text(text, encoding="utf-8")


def learning_curves(sweep: testbed.Sweep) -> pd.DataFrame:
    """The mean reward in each tenth of each training."""
    parts = []
    for path in sweep.path.rglob("training.json"):
        training = Training(path.parent)
        steps, rewards = training.curve[:, 0], training.curve[:, 2]
        facts = {"rate": training.info.hyperparameters["learning_rate"], "seed": training.info.seed}
        parts.append(pd.DataFrame({**facts, "tenth": (steps - 1) * 10 // steps[-1], "reward": rewards}))
    return pd.concat(parts).groupby(["rate", "seed", "tenth"], as_index=False).reward.mean()


def swept(folder: Path, name: str, latency: str = "real") -> testbed.Sweep:
    print(f"Sweeping {name}, {latency} latency", file=sys.stderr)
    return testbed.sweep(name, latency=latency, out=folder / f"{name}-{latency}")


def redraw_dsso(folder: Path) -> None:
    tables = {f"dsso-{key}": swept(folder, f"dsso-{key}").table for key in ("default", "weights", "size", "deadline")}
    draw("dsso-weights", tables["dsso-weights"], "weights.time", "Time weight", [LATENCY, ENERGY, COST])
    draw("dsso-size", tables["dsso-size"], "jobs.size_mbit", "Input size (Mbit)", [ENERGY, LATENCY, DROPS], log=True)
    draw("dsso-deadline", tables["dsso-deadline"], "jobs.deadline_s", "Deadline (s)", [ENERGY, LATENCY, DROPS])
    columns = {f"`{agent}`": claims.of_dsso(tables, agent) for agent in ("dsso-paper", "dsso")}
    default = means(tables["dsso-default"], [LATENCY, ENERGY, DROPS, COST])
    rewrite("paper-dsso.md", {"means": default, "claims": verdicts(columns)})


def redraw_learning(folder: Path) -> None:
    curves = learning_curves(swept(folder, "dsso-learning-rate"))
    shown = curves.assign(policy="learning rate " + curves.rate.astype(str), percent=10 * curves.tenth + 10)
    draw("dsso-learning-rate", shown, "percent", "Training done (%)", ["reward"])
    rewrite("paper-dsso.md", {"learning": verdicts({"`dsso-paper`": claims.of_learning(curves)})})


def redraw_rail(folder: Path) -> None:
    tables = {}
    for latency, suffix in (("real", ""), ("paper", "-formula")):
        by_k, by_rate = tables[latency] = [swept(folder, name, latency).table for name in ("rail-k", "rail-rate")]
        order = by_rate.policy.unique().tolist()  # so that a policy has one colour in all four figures
        by_k = by_k.sort_values("policy", key=lambda names, order=order: names.map(order.index))
        draw(f"rail-k{suffix}", by_k, "candidates", "K", [THROUGHPUT, LATENCY], log=True)
        draw(f"rail-rate{suffix}", by_rate, "jobs.passengers", "Arrival rate", [THROUGHPUT, LATENCY], log=True)
    columns = {
        "`td3-paper`": claims.of_rail(*tables["real"], "td3-paper"),
        "`td3-paper`, by the formula": claims.of_rail(*tables["paper"], "td3-paper"),
        "`td3`": claims.of_rail(*tables["real"], "td3"),
    }
    at_five = tables["real"][0].query("candidates == 5")
    rewrite("paper-rail.md", {"means": means(at_five, [LATENCY, DROPS, THROUGHPUT]), "claims": verdicts(columns)})


def main() -> None:
    parts = {"rail": redraw_rail, "dsso": redraw_dsso, "learning": redraw_learning}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, help="learning is by far the slowest")
    parser.add_argument("--out", type=Path, help="keep and resume the sweeps here; name a new one for new weights")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in arguments.only:
            parts[part](arguments.out or Path(scratch))


if __name__ == "__main__":
    main()
