import bz2
import csv
import gzip
import io
import lzma
import random

import pyarrow as pa
import pytest

from mediator.errors import MappingError, SourceError
from tests.support.files import reading, triples_map

CLEAN = 'id,name\n007,"Zoë, ""Z"""\n8,\n9,Bob\n'
PAIRS = ['007 Zoë, "Z"', "9 Bob"]
SAVED = {
    "clean": CLEAN,
    "bom": "\ufeff" + CLEAN.replace("id", '"id"'),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.rstrip(),
    **{f"delimiter {x!r}": CLEAN.replace(",", x).replace(f"ë{x}", "ë,") for x in ";\t|"},
    "excel's hint": "sep=:\n" + CLEAN.replace(",", ":").replace("ë:", "ë,"),
    "empty rows": "\n" + CLEAN.replace("\n8", "\n\n,\n  \n8") + "\n\n",
    "title": "Patients\n" + CLEAN,
    "padded title": "Patients,\n,\n" + CLEAN,
    "title as wide as the table": "Patients, March\n\n" + CLEAN,
    "wider title": "Patients, ward 3, March\n\n" + CLEAN,
    "header in capitals": CLEAN.replace("id,name", " ID ,Name "),
    "delimiter after each row": CLEAN.replace("\n", ",\n").replace("name,", "name"),
    "space after the delimiter": CLEAN.replace(",", ", ").replace(",  ", ", "),
    "utf-16": CLEAN.encode("utf-16"),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
async def test_a_file_as_people_save_it(read, content):
    assert await read("t.csv", content) == PAIRS


@pytest.mark.parametrize(
    ("suffix", "compress"),
    [
        ("gz", gzip.compress),
        ("bz2", bz2.compress),
        ("xz", lzma.compress),
        ("zst", lambda data: pa.compress(data, "zstd", asbytes=True)),
    ],
)
async def test_compressed(read, suffix, compress):
    assert await read(f"t.csv.{suffix}", compress(CLEAN.encode())) == PAIRS
    rows = "".join(f"{n},{n * 7919 % 10007}\n" for n in range(60_000))
    with pytest.raises((MappingError, SourceError), match=rf"t\.csv\.{suffix}"):
        await read(f"t.csv.{suffix}", compress(f"id,name\n{rows}".encode())[:-200])


async def test_a_windows_encoding_is_stated(read):
    content = "id,name\n1,a\n2,€é\n".encode("cp1252")
    assert await read("t.csv", content, encoding="windows-1252") == ["1 a", "2 €é"]
    with pytest.raises(SourceError, match=r"t\.csv, line 3: the text is not UTF-8"):
        await read("t.csv", content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('id,name\n1,"a\nb"\n2\n3,c\n', "line 4: the row has 1 cell, but the header on line 1 has 2"),
        ("id,name\n1,a,b\n2,c,d\n3,e,f\n", "line 2: the row has 3 cells"),
        ("id,name\n" + "1,a\n" * 5000 + "2,b,c\n", "line 5002: the row has 3 cells"),
        ('id,name\n1,a\n2,"b\n3,c\n', "line 3: a quote is never closed"),
        ('id,name\n1,"a\n2,"b"\n', "line 2: text follows a closing quote"),
    ],
    ids=["short", "all long", "far down", "open quote", "swallowed row"],
)
async def test_a_broken_row_is_an_error_with_its_line(read, content, message):
    with pytest.raises(SourceError, match=message):
        await read("t.csv", content)


async def test_columns_are_told_apart(read):
    content = "id,a,A,rowid,b,b,\n1,small,capital,own,x,y,z\n"
    assert [await read("t.csv", content, x) for x in ("a", "A", "rowid")] == [
        ["1 small"],
        ["1 capital"],
        ["1 own"],
    ]
    with pytest.raises(MappingError, match="2 columns named 'b'"):
        await read("t.csv", content, "b")
    with pytest.raises(MappingError, match=r"no column 'nmae' in t\.csv; did you mean 'name'"):
        await read("t.csv", CLEAN, "nmae")


async def test_one_column_may_hold_other_delimiters(read):
    assert await read("t.csv", "name\na|b\nc|d\ne|f\n", subject="x") == ["x a|b", "x c|d", "x e|f"]


async def test_a_long_cell(read):
    assert await read("t.csv", f"id,name\n1,{'é' * 3_000_000}\n") == [f"1 {'é' * 3_000_000}"]


async def test_each_row_has_an_identity(folder):
    (folder / "t.csv").write_text("x,y\n1,a\n1,a\n,\n2,b\n")
    async with reading(folder, triples_map("t", "x", "y", subject=None)) as ask:
        assert await ask("SELECT ?x ?y { ?s :a ?x; :b ?y }") == ["1 a", "1 a", "2 b"]
        assert len(await ask("SELECT * { ?s a :m }")) == 3
        assert "1 scan" in await ask.explain("SELECT * { ?s :a ?x; :b ?y }")


async def test_whatever_a_csv_writer_writes_is_read_back(folder):
    choose = random.Random(1)
    (path := folder / "t.csv").write_text("id,name\n")
    async with reading(folder, triples_map("t", "name")) as ask:
        for _ in range(40):
            names = ["".join(choose.choices('ab ,;"\n\r\té\\#', k=choose.randrange(6))) for _ in range(5)]
            text, delimiter = "", choose.choice(",;\t|")
            ends = choose.choice([["\n"], ["\r\n"], ["\n", "\r\n"]])
            for row in [("id", "name"), *enumerate(names)]:
                csv.writer(line := io.StringIO(), delimiter=delimiter).writerow(row)
                text += line.getvalue().removesuffix("\r\n") + choose.choice(ends)
            path.write_bytes(text.encode())
            assert await ask.pairs() == [f"{n} {x}" for n, x in enumerate(names) if x], text
