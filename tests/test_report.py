import csv
import itertools
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from matplotlib.text import Text
from msgspec.structs import replace
from support import MACHINE, ROOT, cli, made_up_case, made_up_run, unwrapped
from support import made_up_cell as cell

import lsqbench
from lsqbench.catalog.solvers import Identity, named_baseline
from lsqbench.report import export, files, findings, plots, ranking, series, summary, terminal
from lsqbench.report.plots import style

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


def answer(*cells):
    return findings.answer(made_up_run([made_up_case(cells)]))[0].partition(": ")[2]


def test_the_answer_crowns_only_correct_solvers_and_names_the_best_that_is_not_ours(run):
    assert (findings.best(run), run.cases[1].places) == ("flat", {"flat": 1, "lstsq": 2})
    assert answer(cell("vectorized", 1e-3), cell("iterrows", 1.2)).endswith(
        "vectorized is 1,200× faster than iterrows."
    )
    assert "are a and b (a tie" in answer(cell("a", 1.0), cell("b", 1.01), cell("lstsq", 3.0))
    others = cell("gram", 2.0, "wrong"), cell("qr", 3.0), cell("svd", 4.0), cell("lstsq", 5.0)
    assert answer(cell("adaptive", 1.0), *others).endswith("not ours is qr (3.00 s). adaptive is 3.0× faster than qr.")
    wrong = cell("a", 1.0, "wrong", digits=1.0), cell("b", 2.0, "inaccurate", digits=4.1)
    assert answer(*wrong) == "no solver was correct. The closest is b, with 4.1 digits."


def test_the_answer_comes_from_the_largest_case_in_which_rivals_ran():
    cases = [
        made_up_case([cell("a", 2.0), cell("b", 1.0)]),
        made_up_case([cell("a", 3.0), cell("b", 0, "skipped")], 1000),
    ]
    assert findings.best(made_up_run(cases)) == "b"


def test_scaling_gives_exponents_and_the_change_of_winner(run):
    change, growth = findings.scaling(run, next(each for each in series.by_size(run) if each.is_sweep))
    assert change == "The winner changes from lstsq to flat between 100 and 1,000 rows."
    assert "lstsq 1.00, flat 0.00" in growth


def test_time_and_failures_stand_side_by_side_and_no_bystander_moves_them():
    def standings(*bystanders):
        first = [cell("steady", 2.0), cell("flaky", 1.0), *(cell(name, 900.0) for name in bystanders)]
        second = [cell("steady", 2.0), cell("flaky", 0, "error"), *(cell(name, 0, "skipped") for name in bystanders)]
        run = made_up_run([made_up_case(first), made_up_case(second, dataset="hard", hard=True)])
        assert findings.answer(run)[-1].startswith("Right in every case that it ran: steady")
        return [(s.family, s.typical, s.ok, s.ran) for s in ranking.standings(run)]

    assert standings() == [("flaky", 1, 1, 2), ("steady", pytest.approx(2**0.5), 2, 2)]
    assert standings("slow") == [*standings(), ("slow", pytest.approx(900), 1, 1)]


@pytest.mark.parametrize("columns", [80, 60, 200])
def test_the_reference_run_reads_in_one_screen_that_ends_with_the_answer(columns, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(columns))
    result = lsqbench.load(ROOT / "results" / "reference")
    lines = repr(result).splitlines()
    assert max(map(len, lines)) <= columns
    assert len(lines) <= 44 or columns < 80
    assert unwrapped(repr(result)).endswith(" ".join(findings.answer(result.run)))
    assert len(plots.of_run(result.run)) <= 10 < len(plots.of_run(result.run, all_plots=True))


def test_report_picks_solvers_sets_the_baseline_and_draws_runs_together(run):
    made_up_run([made_up_case([cell("lstsq", 2e-6 * rows)], rows, threads=4) for rows in (100, 1000)], folder="other")
    shown = cli("report", "run", "-slstsq", "-sflat", "--baseline=lstsq").stdout
    assert "vs lstsq" in shown and "dies" not in shown
    assert cli("report", "run", "other").stdout.splitlines()[1].split() == ["solver", "run", "other"]
    (figure, *_) = (plot.draw() for plot in plots.of_runs({name: lsqbench.load(name).run for name in ("run", "other")}))
    assert [text.get_text() for text in figure.axes[0].get_legend().get_texts()] == ["run", "other"]
    assert sorted(
        line.get_ydata()[0] for line in figure.axes[0].lines if line.get_color() == style.BUILT_IN["lstsq"][0]
    ) == pytest.approx([1e-4, 2e-4])
    assert "Did you mean" in cli("report", "run", "-sflta").stderr


def test_a_view_of_some_solvers_leaves_the_whole_runs_page_alone(run):
    Path("run/report.html").write_text("whole")
    made_up_run([made_up_case([cell("other", 1e-3)], 7)], folder="other")
    cli("report", "run", "-slstsq")
    shown = cli("report", "run", "other").stdout
    cli("report", "other", "run", "-sother")
    assert Path("run/report.html").read_text() == "whole"
    assert "lstsq" in Path("run/selected/report.html").read_text()
    assert "Not in run: the runs have no case in common" in shown


def test_a_solver_that_was_skipped_in_the_largest_case_still_gets_its_ratio():
    small, large = [cell("quick", 1e-4), cell("loop", 0.12)], [cell("quick", 1e-3), cell("loop", 0, "skipped")]
    run = made_up_run([made_up_case([*own, cell("next", 0.01)], rows) for own, rows in ((small, 10), (large, 100))])
    assert findings.answer(run)[-1] == "At 10 × 1, quick is 1,200× faster than loop."


@pytest.mark.parametrize(("typed", "name"), [("cg", "cg:tol=1e-4"), ("cg:tol=0.0001", "cg:tol=1e-4"), ("qr", "qr")])
def test_a_baseline_is_found_however_its_knobs_are_spelt(typed, name):
    identities = [Identity("cg", "", "tol=1e-4"), Identity("qr", "", "block=2"), Identity("qr", "")]
    assert named_baseline(typed, identities) == name


def test_one_size_gives_labelled_bars_in_which_a_users_solver_stands_out():
    run = made_up_run([made_up_case([cell("adaptive", 1e-3), cell("mine", 2.5e-3), cell("lstsq", 9e-3, "wrong")])])
    (axes,) = plots.of_run(run)[0].draw().axes
    assert [text.get_text() for text in axes.texts] == ["1.00 ms", "2.50 ms,  2.5×", "9.00 ms,  9.0×,  wrong"]
    assert style.looks(run.manifest.variants)["mine"].colour not in {colour for colour, _ in style.BUILT_IN.values()}


def test_different_hardware_never_shares_a_curve():
    machines = [MACHINE, MACHINE, replace(MACHINE, cpu="Other CPU")]
    run = made_up_run([made_up_case([cell("a", 1.0)], 10**k, machine=m) for k, m in enumerate(machines)])
    assert sorted((s.sizes, s.title.rpartition("on ")[2]) for s in series.by_size(run)) == [
        ([1, 10], "Test CPU, 2 cores"),
        ([100], "Other CPU, 2 cores"),
    ]


def test_labels_stay_in_the_figure_and_off_each_other(run):
    for plot in [*plots.of_run(run, all_plots=True), *plots.of_run(lsqbench.load(ROOT / "results" / "reference").run)]:
        figure = plot.draw()
        figure.draw_without_rendering()
        drawn = figure.get_tightbbox().transformed(figure.dpi_scale_trans)
        assert figure.bbox.padded(1).contains(*drawn.min) and figure.bbox.padded(1).contains(*drawn.max), plot.name
        ends = [
            Text.get_window_extent(text).padded(-2)
            for text in figure.axes[0].texts
            if getattr(text, "arrow_patch", None)
        ]
        assert not any(a.overlaps(b) for a, b in itertools.combinations(ends, 2)), plot.name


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

        assert page.evaluate("window.hit") is None
        assert page.evaluate("document.images.length > 3 && [...document.images].every(image => image.naturalWidth)")
        plot = page.locator("#main-plot").bounding_box()
        assert page.locator("#answer").bounding_box()["y"] < plot["y"] < 700 - plot["height"]
        assert page.locator("dd:visible").count() == 0
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert "Segmentation fault." in page.locator("dd:visible").all_inner_texts()
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert not errors
