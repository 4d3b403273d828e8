import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace
from support import MACHINE, cli, made_up_case, made_up_run
from support import made_up_cell as cell

import lsqbench
from lsqbench.report import export, files, findings, plots, ranking, series, summary, terminal

ODD = "=<script>window.hit=1</script>|$x^^$"


@pytest.fixture
def run():
    def case(rows, dataset):
        cells = [
            cell("lstsq", 1e-6 * rows),
            cell("flat", 5e-4),
            cell(ODD, 1e-7, "wrong", digits=0.5, message=ODD),
        ]
        return made_up_case([*cells, cell("dies", 0, "crashed", message="Segmentation fault.")], rows, dataset)

    return made_up_run([case(100, "synthetic"), case(1000, "synthetic"), case(10_000, ODD)], folder="run")


def test_the_headline_crowns_only_correct_solvers(run):
    assert findings.headline(run.cases[1]) == "fastest correct solver is flat, 2.0× faster than lstsq"
    assert summary.places(run.cases[1]) == {"flat": 1, "lstsq": 2}
    tie = made_up_case([cell("a", 1.0), cell("b", 1.01), cell("lstsq", 3.0)])
    assert findings.headline(tie).startswith("fastest correct solvers are a and b (a tie), 3.0×")
    assert findings.headline(made_up_case([cell("a", 1.0, "wrong")])) == "no solver was correct"


def test_scaling_gives_exponents_and_the_change_of_winner(run):
    change, growth = findings.scaling(series.by_size(run)[0])
    assert change == "The winner changes from lstsq to flat between 100 and 1,000 rows."
    assert "lstsq 1.00, flat 0.00" in growth


def test_failures_count_against_a_solver():
    cases = [
        made_up_case([cell("steady", 2.0), cell("flaky", 1.0)]),
        made_up_case([cell("steady", 2.0), cell("flaky", 0, "error")]),
    ]
    assert [(s.solver, s.relative_time) for s in ranking.ranking(cases)] == [
        ("steady", pytest.approx(2**0.5)),
        ("flaky", pytest.approx(10**0.5)),
    ]


def test_the_summary_tells_easy_data_from_hard_and_reports_noise():
    easy = made_up_case([cell("fast", 1.0), cell("safe", 2.0)], noise=0.8)
    hard = made_up_case([cell("fast", 1.0, "wrong"), cell("safe", 2.0)], dataset="hard", hard=True)
    answer = findings.answer(made_up_run([easy, hard]))
    assert {"Fastest on easy data: fast.", "Fastest that was right everywhere: safe."} < set(answer)
    assert answer[-1].startswith("The machine was noisy")


def test_different_hardware_never_shares_a_curve():
    machines = [MACHINE, MACHINE, replace(MACHINE, cpu="Other CPU")]
    run = made_up_run([made_up_case([cell("a", 1.0)], 10**k, machine=m) for k, m in enumerate(machines)])
    assert [(s.sizes, s.title.rpartition("on ")[2]) for s in series.by_size(run)] == [
        ([1, 10], "Test CPU, 2 cores"),
        ([100], "Other CPU, 2 cores"),
    ]


def test_legends_and_labels_stay_in_the_figure_and_off_the_data(run):
    for plot in plots.of_run(run):
        figure = plot.draw()
        figure.draw_without_rendering()
        (axes,) = figure.axes
        drawn = figure.get_tightbbox().transformed(figure.dpi_scale_trans)
        assert figure.bbox.padded(1).contains(*drawn.min) and figure.bbox.padded(1).contains(*drawn.max), plot.name
        assert not axes.get_legend() or not axes.get_legend().get_window_extent().overlaps(axes.bbox)


def test_a_notebook_can_show_the_result_and_its_figures(run):
    result = lsqbench.load("run")
    assert "<script>" not in result._repr_html_()
    assert result.figures()["digits"]._repr_png_().startswith(b"\x89PNG")


def test_names_stay_text_in_the_terminal_csv_and_markdown(run):
    assert ODD in terminal.render(run)
    summary.write(run, Path())
    row = list(csv.DictReader(Path("summary.csv").read_text().splitlines()))[-2]
    assert row["dataset"] == row["solver"] == row["message"] == f"'{ODD}"
    from markdown_it import MarkdownIt

    page = MarkdownIt().enable("table").render(export.markdown(run))
    assert "<script>" not in page
    assert "=&lt;script&gt;window.hit=1&lt;/script&gt;|$x^^$</td>" in page


def test_pytest_benchmark_loads_the_export(run):
    assert cli("export", "run", "--format=pdf").returncode == 0
    assert list(Path("run/export").glob("time-*.pdf"))
    exported = Path("run/export/pytest-benchmark.json")
    assert json.loads(exported.read_text())["benchmarks"][0]["stats"]["median"] == pytest.approx(1.004e-4)
    table = subprocess.check_output([sys.executable, "-m", "pytest_benchmark", "compare", exported], text=True)
    assert table.count("lstsq[") == 3
    assert "dies" not in table


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_the_page_works_offline_on_a_phone(run):
    from playwright.sync_api import sync_playwright

    files.write(run, Path("run"), with_plots=True)
    address = Path("run/report.html").rename("alone.html").resolve().as_uri()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 375, "height": 700}, offline=True)
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(address)

        def shown(column):
            return page.locator(f"#cells tbody tr:visible td:nth-child({column})").all_inner_texts()

        assert page.evaluate("window.hit") is None
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert page.evaluate("document.images.length > 3 && [...document.images].every(image => image.naturalWidth)")
        assert page.locator("#answer li").first.bounding_box()["y"] < 200
        page.select_option("#dataset", "synthetic")
        page.get_by_role("button", name="time").click()
        assert shown(2) == [ODD, ODD, "lstsq", "flat", "flat", "lstsq", "dies", "dies"]
        page.fill("#filter", "crashed 1,000")
        assert shown(1) == ["synthetic, 1,000 × 1"]
        assert not errors
