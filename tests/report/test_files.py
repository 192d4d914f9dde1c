"""A whole report: its page in a browser, its PDFs, and its tables in CSV and LaTeX."""

import csv
import json
import os
import shutil
import subprocess

import pytest
from PIL import Image
from pypdf import PdfReader

import testbed
from testbed import InputError
from testbed.reports.output import write

NAMES = ["<script>alert(1)</script>", "=1+1", "_a_b% $x$ [é] \\bye λ中"]


def program(name):
    if not (path := shutil.which(name)) and os.getenv("CI") != "true":
        pytest.skip(f"{name} is not installed")
    assert path, f"{name} is not installed"
    return path


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def text_of(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def edit(path, change):
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """Two seeds with a fault, where one policy is untrusted once; a sample frame; and a training."""
    root = tmp_path_factory.mktemp("résultats ")
    policies = dict(zip(NAMES, ("minco", "myopic", "random"), strict=True))
    settings = {"faults": [{"kind": "hang", "target": "es-7", "at_s": 2, "for_s": 1}]}
    for seed in (0, 1):
        testbed.run("dsso", policies, backend="sim", seed=seed, duration=6, settings=settings, out=root / str(seed))
    edit(root / "0/run.json", lambda info: info["summaries"][1].update(trusted=False, distrust=["the host was busy"]))
    (root / "0/samples").mkdir()
    Image.new("RGB", (624, 192), "grey").save(root / "0/samples/a.jpg")
    (root / "0/samples/detections.json").write_text('{"a.jpg": [[10, 20, 90, 70, 0.9]]}')
    (root / "t").mkdir()
    (root / "t/training.json").write_text('{"version": 1, "agent": "td3", "scenario": "hsr", "seed": 0}')
    (root / "t/curve.jsonl").write_text('{"step": 1, "cpu_s": 1, "reward": -2}\n{"step": 2, "cpu')
    return testbed.report(root, out=root / "report").parent


def test_csv_keeps_names_as_text_and_marks_the_untrusted(out):
    rows = rows_of(out / "dsso-sim-comparison.csv")
    assert [row["policy"] for row in rows] == [NAMES[0], "'=1+1", NAMES[2]]
    assert [(row["basis"], row["trust"]) for row in rows[:2]] == [("simulated", "trusted"), ("simulated", "UNTRUSTED")]
    assert [row["trust"] for row in rows_of(out / "dsso-sim-differences.csv")] == ["UNTRUSTED", "trusted"]


def test_the_table_agrees_with_the_jobs_and_the_breakdown_adds_up(out):
    jobs = [testbed.Run(out.parent / seed).jobs for seed in "01"]
    first, second = (table[table.policy == NAMES[0]].latency_s.mean() for table in jobs)
    row, parts = rows_of(out / "dsso-sim-comparison.csv")[0], rows_of(out / "dsso-sim-breakdown.csv")[0]
    assert float(row["latency_mean_s_high"]) == pytest.approx((first + second + 12.706205 * abs(first - second)) / 2)
    assert sum(float(parts[key]) for key in parts if key.endswith("_s")) == pytest.approx((first + second) / 2)


def test_figures_embed_their_fonts_and_carry_their_basis_and_doubts(out):
    figures = {path.name: text_of(path) for path in out.glob("*.pdf")}
    assert {"dsso-sim-frame-1.pdf", "learning-td3-hsr-by-steps.pdf", "dsso-sim-breakdown.pdf"} <= figures.keys()
    assert "$x$" in figures["dsso-sim-latency-cdf.pdf"]
    assert "hang" in figures["dsso-sim-timeline-1-1.pdf"]
    for name, text in figures.items():
        assert "simulated" in text, name
        assert "=1+1" not in text or "UNTRUSTED" in text, name
        assert b"/Type3" not in (out / name).read_bytes()
        assert b"/FontFile2" in (out / name).read_bytes()


def test_the_latex_compiles_and_names_stay_text(out, tmp_path):
    command = [program("pdflatex"), "-halt-on-error", "-no-shell-escape", f"-output-directory={tmp_path}", "tables.tex"]
    subprocess.run(command, cwd=out, stdin=subprocess.DEVNULL, check=True, timeout=120)
    text = text_of(tmp_path / "tables.pdf").replace(" ", "")
    assert all(part in text for part in (NAMES[0], "=1+1(UNTRUSTED)", "b%$x$[", "\\bye"))


def test_the_page_stands_alone_and_fits_a_laptop_and_a_phone(out):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium")).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((out / "index.html").as_uri())
        for width in (1280, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        names = page.locator("#dsso-sim-comparison td:first-child").all_inner_texts()
        assert names == [NAMES[0], "=1+1 (UNTRUSTED)", NAMES[2]]
        assert page.locator("script").count() == 0
        assert "the host was busy" in page.inner_text("#verdict")
        assert page.evaluate("[...document.images].filter(image => image.naturalWidth).length") == len(
            [*out.glob("*.pdf")]
        )
        links = page.eval_on_selector_all("a:not([href^='#'])", "all => all.map(a => a.getAttribute('href'))")
        assert all((out / link).is_file() for link in links)
        assert [url for url in requests if not url.startswith("data:")] == [page.url]


def test_a_killed_run_reports_as_incomplete(tmp_path):
    path = testbed.run("hsr", "uniform,proportional", backend="sim", duration=3, out=tmp_path / "run").path
    edit(path / "run.json", lambda info: info.update(complete=False, summaries=[]))
    for name in ("jobs.jsonl", "tasks.jsonl"):
        (path / name).write_bytes((path / name).read_bytes()[:2000])
    page = testbed.report(path, out=tmp_path / "report")
    (row,) = rows_of(page.with_name("hsr-sim-comparison.csv"))
    assert (row["trust"], row["latency_mean_s_low"]) == ("INCOMPLETE", "")
    assert "no job of proportional ended" in page.read_text(encoding="utf-8")


def test_an_unfinished_sweep_gives_marked_curves(tmp_path):
    grid = {"policies": "minco,local", "parameters": {"load": [1, 2]}, "seeds": 2, "settings": {"duration": 2}}
    sweep = testbed.sweep(scenario="dsso", name="s", workers=1, out=tmp_path / "sweep", **grid)
    edit(sweep.path / "sweep.json", lambda info: info.update(cells=9))
    out = testbed.report(sweep.path, out=tmp_path / "report", baseline="local").parent
    rows = rows_of(out / "s-sim-differences.csv")
    assert [(row["load"], row["policy"], row["pairs"]) for row in rows] == [("1", "minco", "2"), ("2", "minco", "2")]
    assert "INCOMPLETE" in rows[0]["basis"]
    assert "INCOMPLETE" in text_of(out / "s-sim-latency-mean-s-by-load.pdf")


def test_only_an_earlier_reports_unchanged_files_are_replaced(tmp_path):
    (tmp_path / "paper.tex").write_text("mine")
    write(tmp_path, {"a.tex": b"1", "stale.pdf": b"1"})
    write(tmp_path, {"a.tex": b"2"})
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.tex", "paper.tex", "report.json"]
    (tmp_path / "a.tex").write_text("mine")
    for name in ("a.tex", "paper.tex"):
        with pytest.raises(InputError, match="never overwritten"):
            write(tmp_path, {name: b"3"})
        assert (tmp_path / name).read_text() == "mine"
