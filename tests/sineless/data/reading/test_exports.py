"""The habits of the programs and offices that publish time series."""

from datetime import datetime, timedelta

import numpy as np
import pytest

from sineless.data.reading.schemas import Choices
from tests.files import DAYS, VALUES, read, refusal, series, table, times, workbook

EXPECTED = VALUES.tolist()
MONTH_NAMES = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"
MONTHS = [datetime(2001 + i // 12, i % 12 + 1, 1) for i in range(80)]
QUARTERS = [datetime(1990 + i // 4, i % 4 * 3 + 1, 1) for i in range(80)]
SIX_YEARS = VALUES[:72].reshape(6, 12)


def every(start=datetime(2021, 1, 25), **step):
    return [start + i * timedelta(**step) for i in range(80)]


HOURS, WEEKS = every(hours=1), every(weeks=1)


def rows(row, days=DAYS, values=VALUES):
    return table(row, None, days, values)


def spelled(spell, moments):
    return rows("{day},{value}", list(map(spell, moments)))


def quarter(moment):
    return (moment.month + 2) // 3


def year_rows(separator=",", block=SIX_YEARS):
    return [separator.join(map(str, [2001 + i, *year])) for i, year in enumerate(block)]


def assert_one_series(dataset, moments=None):
    assert (dataset.recordings.count, series(dataset)) == (1, EXPECTED)
    if moments:
        assert times(dataset) == [moment.isoformat() for moment in moments]


@pytest.mark.parametrize(
    "spelling",
    [
        *("%F_%H-%M-%S", "%d.%m.%Y %H.%M", "%d-%b-%y %I.%M.%S %p", "%F %T:000", "%F %T Asia/Tokyo"),
        *("%b %d, %Y at %I:%M%p", "%b %d, %Y @ %T", "%a %b %d %T CET %Y", "%d.%m.%Y %H:%M Uhr"),
        *("lundi %d/%m/%Y %H:%M", "%F %H:%M - %F %H:59", "%F %T (local time)"),
    ],
)
def test_rarer_spellings_are_sorted_too(spelling):
    lines = rows(f'"{{day:{spelling}}}",{{value}}', HOURS)
    assert_one_series(read(["when,v", *lines[::-1]]), HOURS)


def test_times_that_are_not_understood_are_warned_of():
    dataset = read(table("{day:%Y} day {day:%j},{value}"))
    assert (series(dataset), "'2021 day 025'" in dataset.warnings[0]) == (EXPECTED, True)


def hour_ending(moment):
    before = moment - timedelta(hours=1)
    return f"{before:%F} {before.hour + 1:02}:00"


def half_hour(moment):
    return f"{moment:%F},{moment.hour * 2 + moment.minute // 30 + 1}"


@pytest.mark.parametrize(
    ("header", "spell", "moments"),
    [
        ("<DATE>,<TIME>", "{:%Y%m%d,%H%M%S}".format, HOURS),
        ("Date,Interval", "{0:%F},{0:%H}:00 - {0:%H}:59".format, HOURS),
        ("Date,Time", lambda m: f"{m:%F},{m.hour / 24}", HOURS),
        ("Date,Period", half_hour, every(minutes=30)),
        ("Hour ending", hour_ending, HOURS),
        ("Date,Hour", "{:%d/%m/%Y,%H}".format, every(datetime(2021, 3, 4), hours=1)),
        ("Date (MM/DD/YYYY)", "{:%m/%d/%Y %T}".format, every(datetime(2021, 3, 4), seconds=1)),
        ("entered,start", "{0:%F} 23:59:00,{0}".format, HOURS),
        ("year,quarter", lambda m: f"{m.year},{quarter(m)}", QUARTERS),
        ("Year,Quarter", lambda m: f"{m.year},Q{quarter(m)}", QUARTERS),
        ("year,period", "{:%Y,M%m}".format, MONTHS),
        ("year,period", "{:%Y,%m}".format, MONTHS),
        ("Date,Time", "{:%F,1899-12-30 %T}".format, HOURS),
        ("Time", "{:%F %I-%p}".format, HOURS),
        ("SEAS,YR", lambda m: f"{'DJFMAMJJASONDJ'[m.month - 1 :][:3]},{m.year}", MONTHS),
        ("Year,Month", lambda m: f"{m.year if m.month == 1 else ''},{m:%B}", MONTHS),
        (",", "{:%Y,%B}".format, MONTHS),
        ("Date", "{:%Y.%m}".format, MONTHS),
        ("Date", "{0.year}年{0.month}月".format, MONTHS),
        ("year,week", "{:%G,%V}".format, WEEKS),
        ("week", "{:%G-%V}".format, WEEKS),
        ("week", lambda m: f"{m:%F}/{m + timedelta(days=6):%F}", WEEKS),
    ],
)
def test_times_in_parts(header, spell, moments):
    assert_one_series(read([f"{header},v", *spelled(spell, moments)]), moments)


@pytest.mark.parametrize(
    ("spell", "moments"),
    [
        ("{:%y%m%d}".format, DAYS),
        ("{:%Y%j}".format, every(datetime(2021, 12, 1), days=1)),
        ("{:%G%V}".format, WEEKS),
        ("{:%H%M}".format, every(minutes=5)),
        (lambda m: f"{m.year}.{quarter(m)}", QUARTERS),
        (lambda m: f"{m.year}:0{quarter(m)}", QUARTERS),
        (lambda year: f"{year}/{(year + 1) % 100:02}", range(1940, 2020)),
        ("{0:%b} {0.day}".format, DAYS),
        ("{:%b %d %T}".format, HOURS),
    ],
)
def test_a_time_that_only_looks_uneven_makes_no_gaps(spell, moments):
    assert_one_series(read(["time,v", *spelled(spell, moments)]))


@pytest.mark.parametrize(
    "lines",
    [
        table("{day:%Y%m%d,%H%M%S},{value},1,2", "DATE,TIME,a,b,b", HOURS),
        rows("{day:%Y %j %H} {value}", every(datetime(2021, 3, 20), hours=1)),
        ["Year,a,b,c,d,e,f", "1899,5,,,,,", *rows("19{i:02},{value},1,2,3,4,5")],
        [",".join(map(str, VALUES))],
        ["Month,2001,2002", *(f"{name},{i}.5,7" for i, name in enumerate(MONTH_NAMES.split()))],
    ],
    ids=["packed time", "day of the year", "sparse start", "one row", "months down"],
)
def test_a_reading_gives_the_same_when_sent_back(lines):
    first = read(lines)
    again = read(lines, **{name: first.reading[name] for name in Choices.model_fields})
    assert again.names == first.names
    np.testing.assert_array_equal(again.recordings.values, first.recordings.values)


def test_a_numbered_step_that_is_missing_is_still_a_gap():
    assert series(read(table(days=[*range(58, 98), *range(100, 140)]))).count(None) == 2


@pytest.mark.parametrize(
    "row",
    ["{day:%m/%d/%Y %I:%M %p} {value}", "{day:%d %b %Y %H:%M} {value}", "{day:%Y %j %H} {value}"],
)
def test_blanks_within_a_time(row):
    moments = every(datetime(2021, 3, 20), hours=1)
    assert_one_series(read(rows(row, moments)), moments)


@pytest.mark.parametrize(
    ("above", "row", "names"),
    [
        (['"TOA5","hut"', "TIMESTAMP,a,b", "TS,Deg C,Volts", ",Avg,Avg"], "{day},{value},1", "a,b"),
        (["Field,a,a,b,b", "Site,x,y,x,y", "Date,,,,"], "{day},{value},1,2,3", "a x,a y,b x,b y"),
        ([",x,,y", "Date,a,b,a"], "{day},{value},1,2", "x a,b,y a"),
        ([",rate,FLAGS", "Unit,EUR,", "Updated,last Monday,"], "{day},{value},", "rate"),
        (["From,To,Height", "2020-01-01,2021-01-01,7", "", "Date,a"], "{day},{value}", "a"),
        (["# STN,YYYYMMDD,a,b", ""], "7,{day:%Y%m%d},{value},", "a"),
        (["a\tb"], "{i}\t{value}\t1", "a,b"),
        (["date,a"], "{i},{day},{value}", "a"),
        (["% Date, a"], "{day} {value}", "a"),
        (["```csv"], "{value}", "0"),
        (["Source: the meter"], "{value}", "0"),
        (["Yearly report", ""], "{value}", "0"),
        (["a,"], "{value},", "a"),
    ],
)
def test_the_header_among_other_rows(above, row, names):
    dataset = read([*above, *rows(row)])
    assert (dataset.names, series(dataset)) == (names.split(","), EXPECTED)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Fridge,date,v", "{i},{day},{value}"),
        (",Unnamed: 0,date,v", "{i},{i},{day},{value}"),
        ("date,RECORD,v", "{day},5{i:03},{value}"),
        ("site_no,ELEVATION,date,v", "17,42.5,{day},{value}"),
        ("unix,date,v", "16115{i:05},{day},{value}"),
        ("date,Name,v", "{day},{day:%A},{value}"),
        ("exported,Year,v", "21/03/24 11:00:00,19{i:02},{value}"),
    ],
)
def test_columns_that_are_not_values(header, row):
    dataset = read(table(row, header))
    assert (dataset.names, series(dataset)) == (["v"], EXPECTED)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Time,HR (bpm),v", "{day:%T},{value:.0f},1"),
        ("time,sensor,v", "{day},{value:.0f},1"),
        ("year,month,day,hour,min,v", "{day:%Y,%m,%d,%H},{value:.0f},1"),
    ],
)
def test_values_whose_names_suggest_otherwise(header, row):
    assert series(read(table(row, header, HOURS))) == VALUES.round().tolist()


def test_a_measured_duration_is_not_the_time(rng):
    waits = rng.integers(20, 60, 80).tolist()
    assert series(read(table(header="response_time,bytes", days=waits))) == waits


def test_months_with_no_year_are_steps_not_points(rng):
    lines = table("{day},{value},1", "Month,a,b", MONTH_NAMES.split(), rng.normal(size=12))
    assert read(lines).names == ["a", "b"]


@pytest.mark.parametrize("mark", ["*", "#", " p", " (r)", " MiB"])
def test_footnote_marks_and_units_are_dropped(mark):
    dataset = read([*table()[:41], *rows("{day},{value}" + mark)[40:]])
    assert (series(dataset), "dropped" in dataset.reading["notes"][0]) == (EXPECTED, True)


def test_month_first_dates_settle_the_thousands():
    assert series(read(["d,v", '1/13/21,"1,234"', '1/14/21,"2,345"'])) == [1234, 2345]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("[1.5, 2.5, 4]", [1.5, 2.5, 4]),
        (["v", "inf", "2.5", "4"], [None, 2.5, 4]),
        (["v", "\uff11\uff0e\uff15", "2.5", "4"], [1.5, 2.5, 4]),
        (["7.5,1.5;", "3.5,2.5;", "9.5,4.5;"], [1.5, 2.5, 4.5]),
        (["t\tv", "1\t1.5", "2\t: ", "3\t4"], [1.5, None, 4]),
    ],
)
def test_no_value_is_lost_at_an_edge(content, expected):
    dataset = read(content)
    assert series(dataset, dataset.recordings.count - 1) == expected


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_column_that_is_mostly_empty(separator):
    values = [None if i % 10 else value for i, value in enumerate(EXPECTED)]
    lines = table(values=[0] * 80, row="{day},")
    lines[1::10] = table()[1::10]
    assert series(read([line.replace(",", separator) for line in lines])) == values


def test_early_rows_with_one_value_are_no_titles():
    early, late = rows("19{i:02},{value},,,,,"), rows("19{i:02},{value},1,2,3,4,5")
    assert series(read(["Year,a,b,c,d,e,f", *early[:9], *late[9:]])) == EXPECTED


def test_a_blank_cell_in_aligned_text_stays_in_its_column():
    lines = table("{day} {value:8.2f} {i:4}", "date a b")
    lines[8] = f"{DAYS[7]} {'':8} {7:4}"
    dataset = read(lines)
    assert (series(dataset)[6:9], series(dataset, 1)) == (
        [VALUES[6], None, VALUES[8]],
        [*range(80)],
    )


@pytest.mark.parametrize(
    "content",
    [
        [*table(), "", "2024-06-01 10:22:33"],
        [*table("19{i:02},{value}", "Year,v"), "", "1,Estimated", "2,Provisional"],
        [*table("{day:%Y%m},{value}", ",v", MONTHS), "", "Yearly", ",v", "2001,1.5", "2002,2.5"],
        ["When,v", "2001,1.5", "2001 Q1,1.5", "2001 Q2,2.5", *rows("{day:%Y %b},{value}", MONTHS)],
        workbook(
            S=[
                ["d", "v"],
                [DAYS[0], VALUES[0], None, "Mean", 5],
                *zip(DAYS[1:], VALUES[1:], strict=True),
            ]
        ),
    ],
    ids=["stamp", "numbered notes", "yearly table", "yearly rows", "side note"],
)
def test_what_stands_around_the_table_is_left_out(content):
    dataset = read(content)
    assert_one_series(dataset)
    assert dataset.reading["left_out"]


def test_two_tables_are_both_named():
    lines = [*table(), "", *table(header="date,other", values=-VALUES)]
    assert all(f"header_row={line}" in refusal(lines) for line in (1, 83))
    assert series(read(lines, header_row=1)) == EXPECTED
    assert series(read(lines, header_row=83)) == (-VALUES).tolist()


def test_series_with_their_own_dates_are_read_one_at_a_time():
    lines = table("{day},1,{day:2022-%m-%d},{value}", "Date,a,Date,b")
    assert "time_column=3&value_column=4" in refusal(lines)
    assert times(read(lines, time_column=["3"], value_column=["4"]))[0] == "2022-01-25T00:00:00"


def test_values_that_run_on_from_line_to_line():
    lines = [" ".join(map(str, VALUES[i : i + 6])) for i in range(0, 80, 6)]
    assert "layout=wrapped" in refusal(lines)
    assert series(read(lines, layout="wrapped")) == EXPECTED


def two(first, second, days=DAYS):
    return [*rows(first, days), *rows(second, days, -VALUES)]


def taking_turns(lines):
    return [line for pair in zip(lines[:80], lines[80:], strict=True) for line in pair]


@pytest.mark.parametrize(
    ("header", "lines", "names"),
    [
        ("date,code,v", taking_turns(two("{day},EUR1,{value}", "{day},GBP1,{value}")), "EUR1,GBP1"),
        ("Area,Area Code,date,v", two("a,2,{day},{value}", "b,3,{day},{value}"), "a,b"),
        ("unique_id,n,v", two("a,{i},{value}", "b,{i},{value}"), "a,b"),
        (None, two("1 {i} {value}", "2 {i} {value}"), "1,2"),
        ("what,date,v", two("a,{day},{value}", "b,{day},{value}")[:85], "a,b"),
        (
            "device,time,v",
            taking_turns(two("a,{day} 00:00,{value}", "b,{day} 00:07,{value}")),
            "a,b",
        ),
        (
            "Store,Dept,date,v",
            two("1,1,{day},{value}", "1,2,{day},{value}") + rows("2,1,{day},{value}"),
            "1 1,1 2,2 1",
        ),
        (
            "site,date,v",
            [
                f"{'a' * (i == 0)}{'b' * (i == 80)},{line}"
                for i, line in enumerate(rows("{day},{value}") * 2)
            ],
            "a,b",
        ),
        (
            "site,date,v",
            [*rows("a b,{day},{value}")[:9], *two("a\u00a0b,{day},{value}", "c,{day},{value}")[9:]],
            "a b,c",
        ),
    ],
)
def test_long_tables(header, lines, names):
    dataset = read([header, *lines] if header else lines)
    assert (dataset.names, series(dataset)) == (names.split(","), EXPECTED)


HEADER = ["Year", *MONTH_NAMES.split()]


@pytest.mark.parametrize(
    "lines",
    [
        ["YEAR DJ JF FM MA AM MJ JJ JA AS SO ON ND", *year_rows(" ")],
        ["Year J F M A M J J A S O N D", *year_rows(" ")],
        [",".join(HEADER), ",-" * 12, *year_rows()],
        [" ".join(HEADER), *year_rows(" "), "2007" + "-999.9" * 12],
        [line for row in year_rows(" ") for line in (f"{row} 5.5", row[:4] + " 23" * 12)],
        [
            ",".join(cells)
            for cells in zip(HEADER, *(r.split(",") for r in year_rows()), strict=True)
        ],
    ],
    ids=["seasons", "initials", "no units", "touching", "coverage", "months down"],
)
def test_year_by_month_tables(lines):
    dataset = read(lines)
    assert (series(dataset), times(dataset)[-1]) == (EXPECTED[:72], "2006-12-01T00:00:00")


def test_a_row_of_four_quarters():
    assert_one_series(read(["Year,Q1,Q2,Q3,Q4", *year_rows(block=VALUES.reshape(20, 4))]))


def test_an_hour_that_starts_over_with_each_day():
    assert_one_series(read(table("{day.day},{day.hour},{value}", "day,hour,v", HOURS)))


@pytest.mark.parametrize("mark", ["", ".."])
def test_rows_whose_first_fifty_years_are_gaps(mark):
    lines = [
        f"c{i}," + f"{mark}," * 50 + ",".join(map(str, row)) for i, row in enumerate(SIX_YEARS)
    ]
    dataset = read(["Country," + ",".join(map(str, range(1960, 2022))), *lines])
    assert (series(dataset, 5), times(dataset)[50]) == ([None] * 50 + EXPECTED[60:72], 2010)


def test_a_row_from_july_to_june():
    dataset = read([",".join(["Year", *HEADER[7:], *HEADER[1:7]]), *year_rows()])
    assert (series(dataset), times(dataset)[0]) == (EXPECTED[:72], "2001-07-01T00:00:00")


def test_a_row_for_each_day_of_the_month():
    lines = [f"2021 {d} " + " ".join(f"{100 * m + d}" for m in range(1, 13)) for d in range(1, 32)]
    days = (np.datetime64("2021-01-01") + np.arange(365)).tolist()
    assert series(read(lines)) == [100 * day.month + day.day for day in days]


@pytest.mark.parametrize(
    ("header", "start", "end"),
    [
        (["date", *(f"{m:%H:%M}" for m in every(minutes=30)[:48]), "Total"], "{day}", ",99"),
        (["date", *(f"t{i}" for i in range(48))], "{day}", ""),
        (["id", *(f"t{i}" for i in range(48))], "#{i}", ""),
        (["UID", "code3", *map(str, DAYS[:48])], "84{i:03},840", ""),
        (["id", *(f"{y} [YR{y}]" for y in range(1960, 2008))], "s{i}", ""),
        (["id", *(f"X{i}" for i in range(48)), "y"], "s{i}", ",1"),
    ],
)
def test_a_series_in_each_row(header, start, end, rng):
    block = rng.normal(size=(30, 48)).cumsum(axis=1).round(3).tolist()
    lines = [
        start.format(day=DAYS[i], i=i) + "".join(f",{value}" for value in row) + end
        for i, row in enumerate(block)
    ]
    dataset = read([",".join(header), *lines])
    assert [series(dataset, i) for i in range(dataset.recordings.count)] == block


def test_one_row_under_a_row_of_dates():
    dataset = read([",".join(map(str, DAYS)), ",".join(map(str, VALUES))])
    assert_one_series(dataset, every(days=1))
