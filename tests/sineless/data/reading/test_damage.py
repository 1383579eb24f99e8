"""Damaged files, and small ones that describe vast tables, end in a refusal and nothing worse."""

import gzip
import io
import random
import zipfile
from contextlib import suppress

import numpy as np
import polars as pl
import pytest

from sineless.errors import InvalidError, MediaTypeError, TooLargeError
from tests.files import DAYS, VALUES, npy, read, refusal, series, table, workbook

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:Reading `.npy`")

SOUND = {
    "dated": "\n".join(table()[:15]).encode(),
    "spaced": "\n".join(table("{day:%Y %m %d} {value:8.2f} {i:3}", None)[:15]).encode(),
    "long": "\n".join(table("a;{day};{comma}\nb;{day};{i}", "id;date;v")[:9]).encode(),
    "ts": b"@classLabel true a b\n@data\n1,2,?:4,5,6:a\n7,8:9,10:b\n",
    "npy": npy(VALUES[:12].reshape(3, 4)),
    "gzip": gzip.compress("\n".join(table()).encode(), mtime=0),
    "xlsx": workbook(S=list(zip(DAYS[:9], VALUES, strict=False))),
}
SPLINTERS = [
    b"",
    b"\xff",
    b"1e308",
    b"inf",
    b"9" * 20,
    *(bytes([byte]) for byte in b',;\t \n"-.:#/'),
]


@pytest.mark.parametrize("kind", SOUND)
def test_damage_gives_a_dataset_or_a_refusal(kind):
    chance = random.Random(0)
    for _ in range(60):
        content = bytearray(SOUND[kind])
        for _ in range(chance.randint(1, 3)):
            place = chance.randrange(len(content))
            content[place : place + chance.randint(0, 3)] = chance.choice(SPLINTERS)
        with suppress(InvalidError, MediaTypeError, TooLargeError):
            dataset = read(bytes(content))
            assert not np.isinf(dataset.recordings.values).any()
            assert len(set(dataset.names)) == dataset.recordings.count > 0


@pytest.mark.parametrize(
    "lines",
    [
        ["1,1e308,-1e308,1e308", "2,-1e308,1e308,-1e308"] * 9,
        ["t,v", "0,1", "1e-10,2", "2e-10,3", "3e-10,4", "1e308,5"],
        ["1" + ",1e308" * 12, "2" + ",1e308" * 12] * 3,
    ],
)
def test_numbers_too_large_to_subtract(lines):
    assert "1e+100" in refusal(lines)


def test_infinities_in_the_first_row():
    assert series(read(["inf,inf,1", "2,5,3", "7,1,4", "3,2,8"])) == [None, 2, 7, 3]


def test_a_workbook_that_shows_one_long_text_many_times():
    small = zipfile.ZipFile(io.BytesIO(workbook(S=[["QQ", 1.5]] * 2000)))
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in small.namelist():
            archive.writestr(name, small.read(name).replace(b"QQ", b"Q" * 1_000_000))
    assert "over the limit" in refusal(content.getvalue())


def test_parquet_that_shows_one_long_text_many_times():
    content = io.BytesIO()
    names = pl.Series(["x" * 100_000], dtype=pl.Categorical).gather([0] * 20_000)
    pl.DataFrame({"id": names, "v": np.arange(20_000)}).write_parquet(content)
    assert "over the limit" in refusal(content.getvalue())


def parquet(**columns):
    content = io.BytesIO()
    pl.DataFrame(columns).write_parquet(content, compression="uncompressed")
    return content.getvalue()


def test_parquet_that_makes_the_library_abort():
    # A page's header counts its values after this prefix. 80 becomes -128 here.
    count = b"\x2c\x15\xa0\x01"
    content = parquet(v=VALUES)
    assert count in content
    assert "not sound Parquet" in refusal(content.replace(count, b"\x2c\x15\xff\x01"))


def test_parquet_with_a_date_beyond_the_calendar():
    days = pl.Series([1, 2, 2**31 - 1], dtype=pl.Int32).cast(pl.Date)
    assert "not sound Parquet" in refusal(parquet(day=days, v=[1.5, 2, 3]))


def test_a_first_row_that_stray_quotes_run_together():
    assert "stray quote" in refusal(['1,2,"' + "3" * 300, '4",5,6', "7,8,9", "1,2,3"])


def test_millions_of_empty_lines():
    assert "nearly all empty" in refusal(gzip.compress(b"1\n" + b"\n" * 3_000_000 + b"2"))


def test_empty_rows_down_to_the_end_of_a_sheet():
    assert series(read([*table(), *[",,"] * 1_000_000])) == VALUES.tolist()
