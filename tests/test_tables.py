import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import run, shared

from lsqbench import UsageError
from lsqbench.catalog import files, limits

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


def read(content, name="data.csv", target=None, predictors=()):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return files.read(Path(name), target, predictors)


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(content):
    problem = read(content, target="price")
    assert (problem.X.tolist(), problem.y.tolist(), problem.predictors) == (X, Y, ("size", "größe"))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_accents_and_line_breaks_far_into_a_large_file(encoding):
    text = "town,x,y\n" + "Bern,1,2\n" * 130_000 + '"Zürich\nSüd",2,3\n' * 100_000
    problem = read(text.encode(encoding))
    assert (problem.predictors, len(problem.y)) == (("town=Zürich Süd", "x"), 230_000)


def test_other_formats_read_the_same():
    frame = pd.DataFrame(X, columns=["a", "b"]).assign(price=Y)
    frame.to_excel("data.xlsx", startrow=2, startcol=1)
    frame.set_axis([7, 3, 5]).to_parquet("data.parquet")
    Path("data.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    np.savez("data.npz", X=np.float32(X), y=Y)
    for name in ("data.xlsx", "data.parquet", "data.csv.gz", "data.npz"):
        problem = files.read(Path(name), None, ())
        assert (problem.X.tolist(), problem.y.tolist()) == (X, Y)
    assert problem.X.dtype == np.float32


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
        "Predictors: region=south, x.",
        "Left out: id (an index or identifier), day (dates), name (identifiers or free text).",
    )


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", {}, "empty"),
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
        ("shop,x,y\na,1,2\nb,2,3\nTotal,3,5\n", {}, "row 4 .* totals"),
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


@pytest.mark.parametrize(
    ("name", "target", "shape"),
    [
        ("winequality-red.csv", "quality", (1599, 11)),
        ("Auto.csv", "mpg", (392, 7)),
        ("penguins.csv", "body_mass_g", (333, 9)),
        ("AirQualityUCI.csv", "C6H6(GT)", (9357, 12)),
    ],
)
def test_public_tables(name, target, shape):
    assert files.read(shared("tables", name), target, ()).X.shape == shape


def test_a_run_holds_no_rows_of_the_data():
    Path("secret.csv").write_text("x,y\n1,987654321\n2,5\n3,7\n")
    folder = run(["lstsq"], ["secret.csv"]).folder
    assert not any("987654321" in file.read_text() for file in folder.iterdir())
