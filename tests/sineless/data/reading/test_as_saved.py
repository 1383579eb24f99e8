"""However a file was saved, it gives the series of the clean one."""

import gzip
import io
import json
import zipfile
from datetime import datetime

import numpy as np
import polars as pl
import pytest

from tests.files import DAYS, VALUES, npy, read, refusal, series, table, times, workbook

CLEAN = table()
TEXT = "\n".join(CLEAN)


def zipped(text):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("export.csv", text)
    return content.getvalue()


def parquet(**columns):
    content = io.BytesIO()
    pl.DataFrame(columns).write_parquet(content)
    return content.getvalue()


ROWS = [["date", "value"], *zip(DAYS, VALUES, strict=True)]
DATED = {
    "windows line ends": TEXT.replace("\n", "\r\n"),
    "old mac line ends": TEXT.replace("\n", "\r"),
    "doubled line ends": TEXT.replace("\n", "\r\r\n"),
    **{code: TEXT.encode(code) for code in ("utf-8-sig", "utf-16", "utf-16-be")},
    "gzip": gzip.compress(TEXT.encode()),
    "zip": zipped(TEXT),
    "tabs": table("{day}\t{value}", "date\tvalue"),
    "pipes": table("{day}|{value}", "date|value"),
    "aligned": table("  {day}   {value:10.2f} ", "  date     value"),
    "padded": table("{day} , {value} ", "date , value "),
    "quoted": table('"{day}", "{value}"', '"date", "value"'),
    "decimal commas": table("{day};{comma}", "date;value"),
    "quoted decimal commas": table('{day},"{comma}"'),
    "spaced decimal commas": table("{day} {comma}", "date value"),
    "thousands commas": table('{day},"{value:,}"'),
    "thousands points": table("{day};{german}", "date;value"),
    "thousands blanks": [r.replace(".", "\u00a0") for r in table("{day};{german}", "date;value")],
    "currency": table('{day},"${value:,}"'),
    "units": table("{day};{comma} kWh", "date;value"),
    "exponents": table("{day},{value:.5E}"),
    "titles": ["Output, 2021", "Station:,7", "", *CLEAN],
    "comments": ['# at 5" depth', "# 2021-01-01", *CLEAN[:9], "# serviced", *CLEAN[9:]],
    "commented header": ["# made by a logger", "# date,value", *CLEAN[1:]],
    "separator line": ["sep=;", *table("{day};{value}", "date;value")],
    "units row": [CLEAN[0], "yyyy-mm-dd,kWh", *CLEAN[1:]],
    "group row": ["When,Plant", *CLEAN],
    "wrapped header": ['"the\ndate",value', *CLEAN[1:]],
    "footers": [*CLEAN, "Total,123", "", "Source: the meter, 2021"],
    "blank rows": [*CLEAN[:5], "", " ", ",", *CLEAN[5:], ",", ""],
    "two exports joined": [*CLEAN[:40], CLEAN[0], *CLEAN[38:]],
    "trailing separators": [line + ",," for line in CLEAN],
    "newest first": [CLEAN[0], *CLEAN[:0:-1]],
    "shuffled": [CLEAN[0], *CLEAN[1::2], *CLEAN[2::2]],
    "time last": table("{value},{day}", "value,date"),
    "row numbers": table("{i},{day},{value}", ",date,value"),
    "remarks": table("{day},{value},ok", "date,value,status"),
    "year, month, day": table("{day.year},{day.month},{day.day},{value}", "YEAR,MO,DY,value"),
    "day of the year": table("{day.year},{day:%j},{value}", "year,doy,value"),
    "serial days": [CLEAN[0], *(f"{44221 + i},{value}" for i, value in enumerate(VALUES))],
    **{
        spelling: table(f'"{{day:{spelling}}}",{{value}}')
        for spelling in (
            *("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d.%m.%y", "%m/%d/%y", "%y-%m-%d", "%Y/%m/%d"),
            *("%Y%m%d", "%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%a, %d %b %Y", "%d%b%Y"),
            *("%Y-%m-%dT%H:%M:%S.%f", "%m/%d/%Y %I:%M %p", "%Y%m%dT%H%M%S"),
        )
    },
    "capitals": [
        line.upper().replace("VALUE", "value") for line in table("{day:%d-%b-%Y},{value}")
    ],
    "german months": [line.replace("Mar", "Mär") for line in table("{day:%d. %b %Y},{value}")],
    "workbook": workbook(Notes=[["Read me"]], Data=[["A title"], [], *ROWS]),
    "parquet": parquet(date=DAYS, value=VALUES),
}
BARE = {
    "no header": table("{value}", None),
    "header with blanks": table("{value}", "Total power used"),
    "decimal commas": table("{comma}", "value"),
    "decimal commas and no header": table("{comma}", None),
    "thousands commas": table("{value:,}", "value"),
    "double spaced": table("{value}\n", "value\n"),
    "row names": table('"{i}",{value}', '"","x"'),
    "numbered header": table("{i},{value}", ",0"),
    "one row": ",".join(map(str, VALUES)),
    "week names": table("W{i},{value}", "week,sales"),
    "npy": npy(VALUES),
}


@pytest.mark.parametrize("style", DATED)
def test_a_dated_series(style):
    dataset = read(DATED[style])
    assert (dataset.names, series(dataset)) == (["value"], VALUES.tolist())
    assert times(dataset) == [f"{day}T00:00:00" for day in DAYS]


@pytest.mark.parametrize("style", BARE)
def test_a_bare_series(style):
    dataset = read(BARE[style])
    assert (dataset.recordings.count, series(dataset)) == (1, VALUES.tolist())


@pytest.mark.parametrize("style", DATED)
def test_a_reading_can_be_sent_back_as_the_choices(style):
    first = read(DATED[style])
    told = ("format", "compression", "left_out", "notes", "warnings")
    again = read(DATED[style], **{k: v for k, v in first.reading.items() if k not in told})
    assert (series(again), times(again)) == (series(first), times(first))


@pytest.mark.parametrize("code", ["utf-8", "utf-16", "cp1252"])
def test_names_keep_their_letters(code):
    assert read("\n".join(table(header="Zeit,Größe °C")).encode(code)).names == ["Größe °C"]


@pytest.mark.parametrize(
    "mark", ["", " ", "NA", "n/a", "NaN", "null", ".", "?", "-", "#N/A", "#DIV/0!", "inf", "Bad"]
)
def test_gap_marks(mark):
    assert series(read(["value", "1.5", mark, "2.5", "3"])) == [1.5, None, 2.5, 3]
    assert series(read(["t,v", f"1,{mark}", "2,2.5", "3,7", f"4,{mark}"])) == [None, 2.5, 7, None]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("\u22125.5", -5.5),
        ("(5.5)", -5.5),
        ("5.5-", -5.5),
        ("-$1,234.5", -1234.5),
        ("1.5K", 1500),
        ("1'234.5", 1234.5),
        ("7.8%", 7.8),
        ("\uff11\uff12", 12),
        ("1.5D+02", 150),
    ],
)
def test_number_spellings(cell, value):
    assert series(read(["t;v", "1;0.25", f"2;{cell}", "3;1.5"])) == [0.25, value, 1.5]


def test_decimals_after_a_long_run_of_integers():
    assert series(read(["7"] * 5000 + ["0.1234567890123457"]))[-1] == 0.1234567890123457


HOURS = (np.datetime64("2021-01-25T00", "s") + 3600 * np.arange(80)).tolist()


@pytest.mark.parametrize(
    ("row", "header", "first"),
    [
        ("{day:%d/%m/%Y;%H.%M.%S};{value}", "Date;Time;v", "2021-01-25T00:00:00"),
        ("{day:%m/%d/%Y,%I:%M %p},{value}", "Date,Time,v", "2021-01-25T00:00:00"),
        ("{day:%Y-%m-%d,%H},{value}", "Date,Hour,v", "2021-01-25T00:00:00"),
        ("{day:%Y %m %d %H} {value}", None, "2021-01-25T00:00:00"),
        ("{day} {value}", None, "2021-01-25T00:00:00"),
        ("{day:%Y%m%d%H},{value}", "MESS_DATUM,v", "2021-01-25T00:00:00"),
        ("{day}+01:00,{value}", "time,v", "2021-01-24T23:00:00Z"),
        ("{day} UTC,{value}", "time,v", "2021-01-25T00:00:00Z"),
        ("{day:%H:%M},{value}", "time,v", 0),
    ],
)
def test_times_of_day(row, header, first):
    dataset = read(table(row, header, HOURS))
    assert (dataset.recordings.count, series(dataset), times(dataset)[0]) == (
        1,
        VALUES.tolist(),
        first,
    )
    assert len(set(np.diff(dataset.times.values))) == 1


@pytest.mark.parametrize("scale", [1, 1000])
def test_times_since_1970(scale):
    lines = [f"{(1611532800 + 60 * i) * scale},{value}" for i, value in enumerate(VALUES)]
    assert times(read(["timestamp,v", *lines]))[1] == "2021-01-25T00:01:00Z"


@pytest.mark.parametrize(
    "spelling", ["%d/%m/%Y", "%m/%d/%Y", "%Y-%m", "%b %Y", "%b-%y", "%m/%Y", "%Y%m", "%YM%m"]
)
def test_months(spelling):
    months = [datetime(1965 + i // 12, i % 12 + 1, 1) for i in range(80)]
    dataset = read(table(f"{{day:{spelling}}},{{value}}", days=months))
    assert times(dataset) == [month.isoformat() for month in months]


@pytest.mark.parametrize(
    ("lines", "ways", "choice", "expected"),
    [
        (
            ["d,v", "01/02/2024,1", "01/03/2024,2"],
            ["date_order=dmy", "date_order=mdy"],
            {"date_order": "dmy"},
            [1, 2],
        ),
        (
            ["t,v", '1,"1,234"', '2,"2,345"'],
            ["decimal=comma", "decimal=point"],
            {"decimal": "comma"},
            [1.234, 2.345],
        ),
        (
            ["t;v", "1;1.234", "2;987", "3;2.345", "4;1.002"],
            ["decimal=comma", "decimal=point"],
            {"decimal": "comma"},
            [1234, 987, 2345, 1002],
        ),
        (
            ["14,6", "12,5", "13,9"],
            ["delimiter=none", "delimiter=comma"],
            {"delimiter": "none"},
            [14.6, 12.5, 13.9],
        ),
        (
            ["t,v", *(f"2021-01-0{d},{v}" for v, d in enumerate("123123"))],
            ["id_column=", "time_column=none"],
            {"time_column": ["none"]},
            [0, 1, 2, 3, 4, 5],
        ),
    ],
)
def test_two_readings_are_both_named(lines, ways, choice, expected):
    message = refusal(lines)
    assert all(way in message for way in ways)
    assert series(read(lines, **choice)) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no rows of numbers"),
        ("date,value\n", "no rows of numbers"),
        ([*CLEAN[:5], "2021-01-29,about 7", *CLEAN[6:]], "line 6, column 'value' holds 'about 7'"),
        ([*CLEAN[:5], "2021-02-30,7", *CLEAN[6:]], "line 6 has '2021-02-30'"),
        ([*CLEAN[:5], '2021-01-29,"7', *CLEAN[6:]], "line 6 has a stray quote"),
        (table("{day},{value:,}"), "more cells than the header"),
        (table("{day},{comma}"), "more cells than the header"),
        (["t,v", "1,2 kW", "2,3 MW", "3,4 kW"], "'3 MW'"),
        (["1", "1e200", "2"], "1e+100"),
        (gzip.compress(TEXT.encode())[:-20], "cut off"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "Office"),
        (npy(np.array([{}], dtype=object)), "never unpickled"),
        (npy(VALUES)[:-8], "cut off"),
        (workbook(A=ROWS, B=ROWS), "'A', 'B'"),
        ('{"values": [1, 2]}', "application/json"),
    ],
    ids=lambda value: "" if not isinstance(value, str) else value[:20],
)
def test_a_refusal_names_its_cause(content, cause):
    assert cause in refusal(content)


def test_public_files_read_as_expected(public_data):
    for expected in json.loads((public_data / "as_saved/expected.json").read_text()):
        dataset = read((public_data / "as_saved" / expected["file"]).read_bytes())
        named = [
            i
            for i, name in enumerate(dataset.names)
            if name in expected["reading"].replace(";", ",").split(", ")
        ]
        is_collection = "series" in expected["extra"]
        values = (
            dataset.recordings.values[0]
            if is_collection
            else dataset.recordings.series((named or [0])[0])[0]
        )
        found = {
            "values": len(values),
            "first": values[0],
            "last": values[-1],
            "gaps": np.isnan(values).sum(),
        }
        assert found == {name: expected[name] for name in found}, expected["file"]
        assert not is_collection or dataset.recordings.count == expected["extra"]["series"]
