import gzip
import os
import resource
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
import statsmodels.api as sm
from pyarrow import parquet
from support import cli, linux, run, shared

from lsqbench import UsageError
from lsqbench.catalog import files, limits
from lsqbench.catalog.reading import Reading

CLEAN = "size,größe,price\n1.5,10,100.25\n2.5,-20,0.1\n4,35,300\n"
X, Y = [[1.5, 10], [2.5, -20], [4, 35]], [100.25, 0.1, 300]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "clean": CLEAN.encode(),
    "decimal commas": EUROPEAN.encode(),
    "tabs": CLEAN.replace(",", "\t").encode(),
    "aligned": "  size  größe   price\n   1.5     10  100.25\n   2.5    -20     0.1 \n     4     35     300\n".encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "windows-1252": EUROPEAN.encode("cp1252"),
    "empty rows and columns": ("\n,,,,\n" + "".join(f",{line},\n\n" for line in CLEAN.splitlines())).encode(),
    "title": f"Prices, as of May\n\n{CLEAN}".encode(),
    "index": "".join(f"{i},{line}\n" for i, line in zip(["", 0, 1, 2], CLEAN.splitlines(), strict=True)).encode(),
    "row labels": "".join(
        f"{i}{line}\n" for i, line in zip(["", "1,", "2,", "3,"], CLEAN.splitlines(), strict=True)
    ).encode(),
    "spaced names": CLEAN.replace("price", " PRICE ").encode(),
    "wide title": f"Prices, May, 2024\n\n{CLEAN}".encode(),
    "printed frame": pd.DataFrame(X, columns=["size", "größe"]).assign(price=Y).to_string().encode(),
    "savetxt": ("# " + CLEAN.replace(",", " ")).encode(),
    "symbols": CLEAN.replace("-", "−").replace(",100", ",$100").encode(),
    "sparse notes": "".join(
        f"{a},{b}\n" for a, b in zip(CLEAN.split(), ["note", "ok", "", "ok"], strict=True)
    ).encode(),
    "missing": f"{CLEAN}5,NA,1\n6,1,\n?,2,3\n".encode(),
}


def read(content, name="data.csv", target=None, **options):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return files.read(Path(name), Reading(targets=(target,) if target else (), **options))


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(content):
    problem = read(content, target="price")
    assert (problem.X.tolist(), problem.y.tolist(), problem.predictors) == (X, Y, ("size", "größe"))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_accents_and_line_breaks_far_into_a_large_file(encoding):
    text = "town,x,y\n" + "Bern,1,2\n" * 130_000 + '"Zürich\nSüd",2,3\n' * 100_000
    problem = read(text.encode(encoding))
    assert (problem.predictors, len(problem.y)) == (("town=Zürich Süd", "x"), 230_000)


@pytest.mark.parametrize(("late", "value"), [("2.5", 2.5), ("$3", 3)])
@pytest.mark.parametrize("early", ["1", ""])
def test_a_column_may_change_its_spelling_far_into_a_large_file(early, late, value):
    problem = read("x,z,y\n" + f"{early},7,2\n" * 300_000 + f"{late},8,3\n4,9,5\n")
    assert (problem.rows, problem.X[-2:].tolist()) == (300_002 if early else 2, [[value, 8], [4, 9]])


def test_prose_does_not_make_spaces_the_delimiter_of_a_file_with_tabs():
    text = "Floor area\tSale price\n" + lines("{}\t{}") + "\nUpdated 2021\n"
    assert read(text).predictors == ("Floor area",)


@pytest.mark.parametrize("end", ["", "\n", "\nSource: us\n"])
def test_an_empty_line_within_quotes_ends_no_table(end):
    rows = ['1%,$2,12"', '2%,$5,"say ""b"""', '4%,$9,"one\n\ntwo"', "6%,$1,f", "7%,$3,g"]
    assert read("x,y,note\n" + "\n".join(rows) + "\n" + end, target="y").y.tolist() == [2, 5, 9, 1, 3]


@pytest.mark.parametrize("x", [[2**n for n in range(12)], [0, 1, 0, 0, 0, 1], [-3, -1, 1, 2, -1], [1, 2, 3]])
def test_a_last_row_that_adds_up_by_chance_is_data(x):
    assert read("x,y\n" + "".join(f"{value},{8 * value}\n" for value in x)).X[:, 0].tolist() == x


def test_integers_at_the_ends_of_their_range_do_not_wrap():
    x, weights = [-3 * 2**61, 0, 3 * 2**61], np.array([1, 2, 2**63], np.uint64)
    pd.DataFrame({"x": x, "z": [0.5, 2, 1], "w": weights, "y": [1, 5, 2]}).to_parquet("data.parquet")
    problem = files.read(Path("data.parquet"), Reading(weights="w"))
    assert (problem.X[:, 0].tolist(), problem.sample_weight.tolist()) == ([0, 3 * 2**61, 6 * 2**61], [1, 2, 2**63])


def test_other_formats_read_the_same():
    frame = pd.DataFrame(X, columns=["a", "b"]).assign(price=Y)
    frame.to_excel("data.xlsx", startrow=2, startcol=1)
    frame.set_axis([7, 3, 5]).to_parquet("data.parquet")
    Path("data.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    np.savez("data.npz", X=np.float32(X), y=Y)
    for name in ("data.xlsx", "data.parquet", "data.csv.gz", "data.npz"):
        problem = files.read(Path(name), Reading())
        assert (problem.X.tolist(), problem.y.tolist()) == (X, Y)
    assert problem.X.dtype == np.float32


POINTS = [(1.5, 2.1), (2.5, 4.2), (3.5, 5.9), (4.5, 8.1)]


def lines(pattern, points=POINTS):
    return "".join(pattern.format(x, y) + "\n" for x, y in points)


AROUND = {
    "a trailing delimiter": "x,y,w\n" + lines("{},{},9,"),
    "quoted numbers and words": "x,address,y\n" + lines('{0},"1{0}, Main St",{1}'),
    "metadata of the same width": "Latitude,52.5\nLongitude,13.4\n\nx,y\n" + lines("{},{}"),
    "a table of metadata": "latitude,longitude\n52.5,13.4\n\nx,y\n" + lines("{},{}"),
    "a longer second table": "x,y\n" + lines("{},{}") + "\na,b,c\n" + "1,2,3\n" * 9,
    "a second table under years": "name,x,y\n" + lines("n{0},{0},{1}") + "\nRegion,2019,2020\nN,5,6\n",
    "means below": "name,x,y\n" + lines("n{0},{0},{1}") + "\nMean,3,5\nSD,1,2\n",
    "a footer with a year": "x,y\n" + lines("{},{}") + "\nLast updated,2024\n",
    "blanks after the commas of a gap": "x, y\n" + lines("{}, {}") + ", \nSource, us\n",
    "one unit": "name,x,y\n,,kg\n" + lines("n{0},{0},{1}"),
    "a rule under the header": "x     y\n----- -----\n" + lines("{}   {}"),
    "names and units in comments": "#x y\n#m/s hPa\n" + lines("{} {}"),
    "a late start": "day,x,y\n" + "1950-01-01,,\n" * 300 + lines("1960-01-01,{},{}"),
    "codes first and after a gap": "day,x,y\n2020-01-01,M,M\n\n2020-01-02,M,M\n" + lines("2020-01-03,{},{}"),
}


@pytest.mark.parametrize("content", AROUND.values(), ids=AROUND)
def test_nothing_around_a_table_changes_it(content):
    problem = read(content, target="y", predictors=("x",), na=("M",))
    assert list(zip(problem.X[:, 0], problem.y, strict=True)) == POINTS


def test_any_years_above_fractions_are_a_header():
    assert read("Country,2020,2010\n" + lines("n{0},{0},{1}"), target="2010").y.tolist() == [2.1, 4.2, 5.9, 8.1]


def test_a_note_above_a_table_without_a_header_costs_it_no_column():
    assert read("Country;CH\n\n45;95;64\n83;56;28\n7;5;9\n").X.tolist() == [[45, 95], [83, 56], [7, 5]]


def test_columns_that_pandas_numbered_are_a_header():
    assert read(pd.DataFrame(np.column_stack([X, Y])).to_csv()).X.tolist() == X


def test_columns_without_a_header_are_numbered():
    problem = read(CLEAN.partition("\n")[2], target="1")
    assert (problem.y.tolist(), problem.predictors) == ([1.5, 2.5, 4], ("2", "3"))


@pytest.mark.parametrize("mark", ".,")
def test_numbers_are_parsed_to_the_nearest_float(mark):
    values = np.random.default_rng(0).standard_normal((500, 2)) * [1e-7, 1e9]
    problem = read("".join(f"{a!r};{b!r}\n".replace(".", mark) for a, b in values.tolist()))
    assert np.array_equal(np.column_stack([problem.X, problem.y]), values)


def test_thousands_separators_are_read_where_the_decimal_mark_is_plain():
    assert read("x;y\n1,5;1.234,5\n2;12.000\n").y.tolist() == [1234.5, 12000]
    assert read('x,y\n1.5,"1,234"\n2,"12,000"\n').y.tolist() == [1234, 12000]


def test_text_becomes_indicators_or_is_left_out_and_the_notes_say_so():
    rows = zip(range(7), ["north", "south", "North", "south", "north", "south", ""], strict=True)
    problem = read(
        "id,day,name,region,x,y\n" + "".join(f"{i},2024-01-0{i + 1},n{i},{r},{i * i},{i}\n" for i, r in rows)
    )
    assert problem.X[:, 0].tolist() == [0, 1, 0, 1, 0, 1]
    assert problem.notes == (
        "Rows: 6 used, 1 dropped for missing values, most often in region.",
        "Target: y (the last column; choose with --target).",
        "Predictors: region (2 levels), x.",
        "Left out: id (an index or identifier), day (dates), name (identifiers or free text).",
    )


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", {}, "empty"),
        ("junk", {"name": "data.dta"}, "does not read Stata files"),
        ("x,y\n1,50%\n2,0.5\n3,20%\n", {}, 'numeric but for "0.5" in row 3'),
        ("x,y\n1,$5\n2,€5\n3,$6\n", {}, 'numeric but for "€5" in row 3'),
        ("a,b\n", {}, "no rows"),
        (bytes(range(256)) * 9, {}, "not (a )?text"),
        ("junk", {"name": "data.xlsx"}, "damaged"),
        ("junk", {"name": "data.parquet"}, "damaged"),
        ("junk", {"name": "data.npz"}, "damaged"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:30], {"name": "data.csv.gz"}, "damaged"),
        (CLEAN, {"target": "prize"}, 'unknown column "prize". Did you mean "price"'),
        (CLEAN, {"predictors": ["price"]}, "both the target and a predictor"),
        (f"Title\n{CLEAN}\n5,call us,1\n", {}, '"größe" is numeric but for "call us" in row 7'),
        ("a,b\n" + "1,2\n2,3\n" * 9 + "two,1\n", {}, '"a" is numeric but for "two" in row 20'),
        (f"{CLEAN}5,1\n", {}, "row 5 .* has 2 cells, not 3"),
        (f"{CLEAN}5,inf,1\n", {}, "infinite in row 5"),
        ("x;y\n1,234;2\n5,678;3\n", {}, "decimal mark or a thousands separator"),
        ("x;y\n1,5;2\n2,5;3\n3.5;4\n", {}, 'numeric but for "3.5" in row 4'),
        ("x;y\n850;170.000\n1.200;240.000\n", {}, "decimal mark or a thousands separator"),
        ("x,y\n1,5,2,5\n2,5,4,1\n3,5,7,2\n", {}, "2 names, but the rows have 4 cells"),
        ("   floor area  y\n0         850  2\n1         900  3\n", {}, "4 names, but the rows have 3 cells"),
        ("name,2020,2021\nann,1,2\nbob,2,4\n", {}, "row 1 may be names or data"),
        ("a,a,y\n1,2,3\n4,5,7\n", {}, 'two columns are called "a"'),
        ("x,y\n1,a\n2,b\n", {}, 'target "y" is not numeric'),
        ("id,n,x,y\n1,a,1,2\n2,b,2,3\n,Total,3,5\n", {"target": "y", "predictors": ["x"]}, "row 4 .* totals"),
        ("x,y\n1,-999.9\n2,-99.99\n3,-99.99\n4,315\n5,317\n6,318\n", {}, r"holds -99\.99 in 2 rows"),
        ("shop,x,y\na,1,2\nb,2,3\nTotal,3,5\n", {}, "row 4 .* totals"),
        ("x,y\n" + lines("{},{}") + "\n12,20.3\n", {}, "row 7 holds the totals"),
        ("shop,x,y\n" + lines("n{0},{0},{1}") + "Summe,12,20.3\n", {}, "row 6 holds the totals"),
    ],
)
def test_bad_files_get_one_line_that_names_the_cause(content, options, cause):
    with pytest.raises(UsageError, match=cause) as raised:
        read(content, **options)
    assert str(raised.value).startswith("data.")
    assert "\n" not in str(raised.value)


def test_files_past_the_limit_are_refused_packed_or_not(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    for content, name in ((CLEAN * 99, "data.csv"), (gzip.compress(CLEAN.encode() * 99), "data.csv.gz")):
        with pytest.raises(UsageError, match="more than the limit"):
            read(content, name)


def slopes(problem):
    return np.linalg.lstsq(np.column_stack([np.ones(problem.rows), problem.X]), problem.y)[0]


@pytest.mark.parametrize(
    ("name", "target", "rows", "options", "unused"),
    [
        ("winequality-red.csv", "quality", 1599, {"sep": ";"}, []),
        ("Auto.csv", "mpg", 392, {"na_values": "?"}, ["name"]),
        ("penguins.csv", "body_mass_g", 333, {}, []),
        ("AirQualityUCI.csv", "C6H6(GT)", 9357, {"sep": ";", "decimal": ",", "usecols": range(2, 15)}, []),
        (
            "AirQualityUCI.csv",
            "C6H6(GT)",
            827,
            {"sep": ";", "decimal": ",", "usecols": range(2, 15), "na_values": ["-200", "-200,0"]},
            [],
        ),
    ],
)
def test_public_tables_give_the_fit_that_pandas_and_statsmodels_do(name, target, rows, options, unused):
    frame = pd.read_csv(shared("tables", name), **options).drop(columns=unused).dropna()
    X = pd.get_dummies(frame.drop(columns=target), prefix_sep="=", drop_first=True).astype(float)
    truth = sm.OLS(frame[target], sm.add_constant(X)).fit().params
    na = {9357: ("none",), 827: ("-200",)}.get(rows, ())
    problem = files.read(shared("tables", name), Reading((target,), na=na))
    assert problem.rows == rows
    assert dict(zip(("const", *problem.predictors), slopes(problem), strict=True)) == pytest.approx(
        truth.to_dict(), rel=1e-6
    )


@pytest.mark.parametrize(
    ("name", "options", "rows", "slope"),
    [
        ("commented_row.txt", {"targets": ("y",)}, 5, 2),
        *(
            (name, {}, 6, 1.99143)
            for name in ("comment_block.txt", "prose_preamble.txt", "units_row.csv", "percent.csv")
        ),
        *((name, {"targets": ("y",)}, 6, 1.99143) for name in ("footer.csv", "second_table.csv", "units_row.csv")),
        ("spaces_and_tab.txt", {"targets": ("1",)}, 60, 1.99944),
        ("accounting.csv", {}, 5, 2),
        ("currency_prefix.csv", {}, 12, 2),
        *((name, {}, 5, 1.99767) for name in ("missing_dots.csv", "missing_stars.csv")),
        ("late_series.csv", {"targets": ("BBB",)}, 8, 2),
        ("sentinel.csv", {"na": ("-99.99",)}, 17, 2),
        ("two_row_header.csv", {"targets": ("RR",), "predictors": ("R",)}, 6, 2.61259),
    ],
)
def test_the_kinds_of_file_that_people_have(name, options, rows, slope):
    problem = files.read(shared("cases", name), Reading(**options))
    assert (problem.rows, slopes(problem)[1]) == (rows, pytest.approx(slope, abs=1e-5))


def test_a_mixed_column_and_a_code_in_the_shared_cases_name_their_options():
    for name, option in (("mixed_level.csv", "--categorical doors"), ("sentinel.csv", r"--na=-99\.99")):
        with pytest.raises(UsageError, match=option):
            files.read(shared("cases", name), Reading())
    assert files.read(shared("cases", "mixed_level.csv"), Reading(categorical=("doors",))).X.shape == (10, 3)


TOWNS = [("Bern, CH", 1, 3), ("Graz, AT", 2, 5), ("Bern, CH", 3, 8), ("Graz, AT", 5, 9)]


@pytest.mark.parametrize(
    "line", ['{1}, "{0}", {2}', "{1},'{0}',{2}", "{1};{0};{2}", '{1}\t"{0}\t{2}', '{1}  "{0}"\t{2}']
)
def test_one_dialect_reads_the_whole_file(line):
    problem = read("\n".join(line.format(*row) for row in [("town", "x", "y"), *TOWNS]))
    assert (problem.X.tolist(), problem.y.tolist()) == ([[1, 0], [2, 1], [3, 0], [5, 1]], [3, 5, 8, 9])


def test_a_quote_far_down_that_would_swallow_rows_is_refused():
    rows = [f"{n}\tname\t{2 * n}" for n in range(400)]
    rows[300], rows[315] = '300\t"big\t600', '315\t12"\t630'
    with pytest.raises(UsageError, match="quote in row 302"):
        read("\n".join(["x\tname\ty", *rows]))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["R$ 3.50", "R$ 12.00", "(R$ 1.25)"], [3.5, 12, -1.25]),
        (["3,5 €", "1.200,00 €", "-4 €"], [3.5, 1200, -4]),
        (["CHF 1’200.50", "CHF 3", "7"], [1200.5, 3, 7]),
        (["1,5 %", "0", "-20 %"], [1.5, 0, -20]),
        (["1", "..", ":", "---", "***", "2", "4"], [1, 2, 4]),
    ],
)
def test_numbers_as_people_write_them(cells, values):
    assert read("x;y\n" + "".join(f"{n};{cell}\n" for n, cell in enumerate(cells))).y.tolist() == values


def test_what_follows_an_empty_row_or_a_hash_is_left_out_with_a_note():
    rows = "".join(f"{n},{2 * n}\n" for n in range(300))
    problem = read(f"x,y\n{rows}# 7,900\n\n{rows}\nYearly figures\nx,y,z\n1,2,3\n")
    assert (problem.rows, slopes(problem)[1]) == (600, pytest.approx(2))
    assert [note[:30] for note in problem.notes[:2]] == [
        "Left out: 1 of its rows, as co",
        "Left out: all from row 605 on,",
    ]


def test_a_repeated_code_far_from_the_rest_needs_a_word_from_the_user():
    text = "x,z,y\n" + "".join(f"{n},{n % 3 - 1},{300 + 2 * n if n < 17 else -99.99}\n" for n in range(20))
    with pytest.raises(UsageError, match=r"holds -99\.99 in 3 rows.*--na=-99\.99.*--na=none"):
        read(text)
    assert [read(text, na=(code,)).rows for code in ("-99.990", "none")] == [17, 20]
    assert read(text, exclude=("y",)).rows == 20


def test_a_column_of_numbers_and_words_can_be_a_category_or_be_left_out():
    text = "engine,x,y\n" + "".join(f"{e},{n},{n * n}\n" for n, e in enumerate([4, 6, 10, "rotary"] * 2))
    with pytest.raises(UsageError, match="--categorical engine or --exclude engine"):
        read(text)
    assert read(text, categorical=("engine",)).predictors == ("engine=6", "engine=10", "engine=rotary", "x")
    assert read(text, exclude=("engine",)).predictors == ("x",)
    assert read(text, na=("rotary",), categorical=("x",)).rows == 6


def test_many_levels_become_sparse_indicators():
    frame = pd.DataFrame({"shop": [f"s{n % 30:02}" for n in range(300)], "x": np.arange(300) % 7, "y": np.arange(300)})
    problem = read(frame.to_csv(index=False))
    assert np.array_equal(
        problem.X.toarray(), pd.get_dummies(frame, drop_first=True).drop(columns="y").iloc[:, np.r_[1:30, 0]]
    )
    assert read(frame[:40].to_csv(index=False), predictors=("shop",)).features == 29


def test_times_in_nanoseconds_keep_their_last_digits():
    text = "t,x,y\n" + "".join(f"{1_700_000_000_000_000_001 + n},{n * n / 2},{n}\n" for n in range(5))
    assert read(text, exclude=("x",)).X[:, 0].tolist() == [1_700_000_000_000_000_001 + n for n in range(5)]
    assert read(text).X[:, 0].tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(("weight", "cause"), [("-1", "negative in row 3"), ("", "missing or NaN in row 3")])
def test_a_bad_weight_names_its_row(weight, cause):
    with pytest.raises(UsageError, match=cause):
        read(f"x,w,y\n1,1,2\n2,{weight},3\n3,1,5\n", weights="w")


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def from_book(book, **options):
    book.save("data.xlsx")
    return files.read(Path("data.xlsx"), Reading(**options))


def test_a_workbooks_numbers_stay_numbers():
    assert from_book(workbook(["x", "y"], [6.023, 1], ["1,2", 2], [1e-7, 3])).X[:, 0].tolist() == [6.023, 1.2, 1e-7]
    with pytest.raises(UsageError, match='numeric but for "#DIV/0!" in row 3'):
        from_book(workbook(["x", "y"], [1, 1], ["#DIV/0!", 2], [3, 3]))


def test_hidden_sheets_merged_cells_and_footers_in_a_workbook():
    book = workbook(
        ["site", "x", "y"], *([site, n, n] for n, site in enumerate(["a", None, None, "b", None])), [], ["Source: us"]
    )
    book.active.merge_cells("A2:A4")
    book.active.merge_cells("A5:A6")
    hidden = book.create_sheet("Old")
    hidden.sheet_state = "hidden"
    for row in [["u", "v"], *([n, 9 * n] for n in range(50))]:
        hidden.append(row)
    assert from_book(book).X[:, 0].tolist() == [0, 0, 0, 1, 1]
    assert from_book(book, sheet="old").rows == 50


def test_a_zip_of_one_table_is_read():
    with zipfile.ZipFile("data.zip", "w") as archive:
        for name in ("in/prices.csv", "README.txt", "__MACOSX/._prices.csv"):
            archive.writestr(name, CLEAN)
    assert files.read(Path("data.zip"), Reading()).y.tolist() == Y
    with zipfile.ZipFile("data.zip", "a") as archive:
        archive.writestr("more.csv", CLEAN)
    with pytest.raises(UsageError, match=r"in/prices\.csv, more\.csv"):
        files.read(Path("data.zip"), Reading())


def far_too_large(name):
    if name == "wide.csv":
        Path(name).write_text("\n".join(",".join(cell for _ in range(100_000)) for cell in ["c", *"123456789"]))
    elif name == "rows.csv.gz":
        Path(name).write_bytes(gzip.compress(b"1,2\n" * 2**22) * 400)
    elif name == "stray.xlsx":
        book = openpyxl.Workbook()
        book.active["A1"] = book.active["XFD1048576"] = "note"
        book.save(name)
    elif name == "text.parquet":
        words = pa.DictionaryArray.from_arrays(np.zeros(200_000, "i4"), ["long" * 25_000])
        parquet.write_table(pa.table({"words": words, "y": np.zeros(200_000)}), name, store_schema=False)
    else:
        with zipfile.ZipFile(name, "w") as archive:
            for member, shape in (("X", (90_000_000, 10)), ("y", (90_000_000,))):
                with archive.open(f"{member}.npy", "w") as file:
                    np.lib.format.write_array_header_1_0(file, {"descr": "|b1", "fortran_order": False, "shape": shape})


@linux
@pytest.mark.parametrize("name", ["wide.csv", "rows.csv.gz", "text.parquet", "bools.npz", "stray.xlsx"])
def test_files_far_past_a_limit_are_refused_under_a_cap_on_memory(name):
    far_too_large(name)
    capped = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))}
    done = cli("fit", name, env=os.environ | {"OMP_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}, **capped)
    assert (done.returncode, "more than the limit" in done.stderr) == (2, True), done.stderr


def test_a_run_holds_no_rows_of_the_data():
    Path("secret.csv").write_text("x,y\n1,987654321\n2,5\n3,7\n")
    folder = run(["lstsq"], ["secret.csv"]).folder
    assert not any("987654321" in file.read_text() for file in folder.iterdir())
