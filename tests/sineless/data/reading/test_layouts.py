"""Which columns are time, names and values, and which way the series run."""

import numpy as np
import pytest

from sineless.data.generators import cylinder_bell_funnel
from tests.files import DAYS, VALUES, npy, read, refusal, series, table, times

SHAPES = cylinder_bell_funnel(10, np.random.default_rng(0))[0].round(3)
MONTHS = "Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec"


def rows(start="", end="", matrix=SHAPES, separator=","):
    return [
        start.format(i=i, c=i % 3 + 1) + separator.join(map(str, row)) + end.format(c=i % 3)
        for i, row in enumerate(matrix)
    ]


def steps(pattern, first=0):
    return ",".join(pattern.format(i + first) for i in range(128))


@pytest.mark.parametrize(
    ("content", "name", "labels"),
    [
        (rows(), "0", None),
        (rows("{c},"), "0", [1, 2, 3]),
        (rows("  {c}.0000000e+00  ", separator="  "), "0", [1, 2, 3]),
        (rows(end=",{c}"), "0", [0, 1, 2]),
        (rows("kind {c},"), "0", ["kind 1", "kind 2", "kind 3"]),
        (rows("s{i},"), "s0", None),
        ([steps("{}"), *rows()], "0", None),
        (["," + steps("{}"), *rows("{i},")], "0", None),
        (["ID,Label," + steps("t{}"), *rows("10{i},{c},")], "100", [1, 2, 3]),
        (["Title", "", "Country,Code," + steps("{}", 1890), *rows("c{i},x,")], "c0", None),
        (rows(matrix=SHAPES.T), "0", None),
        ([",".join(f"s{i}" for i in range(30)), *rows(matrix=SHAPES.T)], "s0", None),
        (
            ["id,t,v", *(f"s{i},{t},{v}" for i, r in enumerate(SHAPES) for t, v in enumerate(r))],
            "s0",
            None,
        ),
        (
            [
                "time,id,v",
                *(f"{t},{i + 7},{v}" for t, r in enumerate(SHAPES.T) for i, v in enumerate(r)),
            ],
            "7",
            None,
        ),
        (["series,v", *(f"s{i},{v}" for i, row in enumerate(SHAPES) for v in row)], "s0", None),
        (
            [
                "id,label,t,v",
                *(f"{i},{i % 3},{t},{v}" for i, r in enumerate(SHAPES) for t, v in enumerate(r)),
            ],
            "0",
            [0, 1, 2],
        ),
        (npy(SHAPES), "0", None),
        (npy(SHAPES.T), "0", None),
        (npy(SHAPES[:, :, None]), "0", None),
        (["@classLabel true 0 1 2", "@DATA", *rows(end=":{c}")], "0", [0, 1, 2]),
    ],
    ids=lambda _: "",
)
def test_a_collection(content, name, labels):
    dataset = read(content)
    assert (
        dataset.recordings.values.reshape(dataset.recordings.count, -1).tolist() == SHAPES.tolist()
    )
    assert (dataset.kind, dataset.names[0], dataset.labels and dataset.labels[:3]) == (
        "series",
        name,
        labels,
    )


@pytest.mark.parametrize("padding", [None, "", "NaN"])
def test_rows_of_unequal_lengths(padding):
    lengths = [128 - i * 7 % 50 for i in range(30)]
    lines = [
        ",".join([*map(str, row[:n]), *([] if padding is None else [padding] * (128 - n))])
        for row, n in zip(SHAPES, lengths, strict=True)
    ]
    assert read(lines).recordings.lengths.tolist() == lengths


def test_places_and_dates_in_the_header():
    days = ",".join(f"{day.month}/{day.day}/21" for day in DAYS)
    dataset = read(
        [f"Province,Country,Lat,Long,{days}", *rows("p{c},c{i},{i}.5,-{c},", matrix=SHAPES[:, :80])]
    )
    assert (dataset.attributes["lat"][1], dataset.attributes["lon"][1], dataset.names[1]) == (
        1.5,
        -2,
        "c1",
    )
    assert (times(dataset, 5)[-1], series(dataset, 5)) == (
        f"{DAYS[-1]}T00:00:00",
        SHAPES[5, :80].tolist(),
    )


@pytest.mark.parametrize(
    "lines",
    [
        [
            f"Year,{MONTHS},Annual",
            *rows("199{i},", ",5", VALUES[:72].reshape(6, 12)),
            "1996,1,2" + ",***" * 11,
        ],
        [
            " 1990 1996",
            *rows(" 199{i}  ", "", VALUES[:72].reshape(6, 12), "  "),
            " 1996 1 2" + " -99.99" * 10,
            " -99.99",
            " An index",
        ],
    ],
    ids=["named", "bare"],
)
def test_year_by_month(lines):
    dataset = read(lines)
    assert series(dataset) == [*VALUES[:72], 1, 2]
    assert times(dataset)[::73] == ["1990-01-01T00:00:00", "1996-02-01T00:00:00"]


def test_points_and_smooth_columns_with_the_same_names(rng):
    scattered = read(["x,y,label", *rows(end=",{c}", matrix=rng.normal(size=(90, 2)))])
    assert (scattered.kind, scattered.recordings.count, scattered.labels[:2]) == (
        "points",
        90,
        [0, 1],
    )
    moving = read(["x,y,z", *rows(matrix=rng.normal(size=(900, 3)).cumsum(axis=0))])
    assert (moving.kind, moving.names) == ("columns", ["x", "y", "z"])


def test_a_block_with_no_direction_is_refused(rng):
    lines = rows(matrix=rng.normal(size=(40, 50)))
    assert all(f"layout={way}" in refusal(lines) for way in ("rows", "columns"))
    assert read(lines, layout="columns").recordings.count == 50


def test_choices_override_what_is_found():
    lines = table("{day},{value},{i}", "Date,Open,Volume")
    assert read(lines).names == ["Open", "Volume"]
    assert read(lines, value_column=["volume"]).names == ["Volume"]
    assert read(lines, channels=True).recordings.values.shape == (2, 80)
    assert read(lines, time_column=["none"]).times is None
    assert times(read(lines, time_column=["3"]))[:2] == [0, 1]
    assert "'Date', 'Open', 'Volume'" in refusal(lines, value_column=["Close"])
    assert "does not apply" in refusal(lines, sheet="1")


def test_ts_channels_and_gaps():
    dataset = read(["# about", "@classLabel true a b", "@data", "1,2,?:4,5,6:a", "7,8:9,10:b"])
    assert (dataset.labels, series(dataset), dataset.recordings.series(1).tolist()) == (
        ["a", "b"],
        [1, 2, None],
        [[7, 8], [9, 10]],
    )


HOURS = np.datetime64("2021-01-25T00", "s") + 3600 * np.arange(400)
MONTH_ENDS = (np.datetime64("2019-02") + np.arange(80)).astype("M8[D]") - 1


@pytest.mark.parametrize(
    "clock", [np.array(DAYS), HOURS[:80], MONTH_ENDS, np.arange(80) / 4], ids=lambda _: ""
)
def test_missing_steps_become_gaps(clock):
    whole, kept = read(table(days=clock)), np.delete(np.arange(80), [10, 11, 40])
    lines = table(days=clock[kept], values=VALUES[kept])
    assert series(read(lines)) == [v if i in kept else None for i, v in enumerate(VALUES)]
    assert times(read(lines))[:40] == times(whole)[:40]
    assert series(read(lines, fill_gaps=False)) == VALUES[kept].tolist()


@pytest.mark.parametrize(
    "clock",
    [
        np.busday_offset("2021-01-04", np.arange(80), holidays=["2021-01-18", "2021-02-17"]),
        HOURS[(np.arange(400) % 24 >= 9) & (np.arange(400) % 24 < 17)],
        MONTH_ENDS,
        HOURS + np.random.default_rng(0).integers(-900, 900, 400),
        HOURS[0] + np.random.default_rng(0).exponential(500, 80).cumsum().astype(int),
        np.concatenate([HOURS[0] + 900 * np.arange(40), HOURS[0] + 900 * np.arange(36, 76)]),
    ],
    ids=["trading days", "opening hours", "months", "jitter", "events", "clocks go back"],
)
def test_a_calendar_makes_no_gaps(clock):
    assert series(read(table(days=clock))) == VALUES.tolist()


def test_a_mistyped_year_does_not_swell_the_series():
    lines = [*table(days=HOURS), "2201-01-01T00:00:00,5"]
    assert "from line 81 to line 82" in refusal(lines)


@pytest.mark.parametrize("code", [-200, -999, -9999, -99.99, 99999, 9.96921e36, -32768])
def test_a_sentinel_becomes_a_gap(code):
    values = np.where(np.arange(80) % 9 == 4, code, VALUES)
    dataset = read(table(values=values))
    assert series(dataset) == [None if v == code else v for v in values]
    assert "missing=none" in dataset.warnings[0]
    assert series(read(table(values=values), missing=["none"])) == values.tolist()


def test_a_doubtful_sentinel_is_kept_and_named():
    values = np.where(np.arange(80) % 9 == 4, 0, VALUES / 100 + 1000)
    assert "missing=0" in read(table(values=values)).warnings[0]
    assert series(read(table(values=values), missing=["0"])).count(None) == 9


@pytest.mark.parametrize(
    "values",
    [
        (VALUES - 1000).clip(-200, 200),
        VALUES.clip(max=999),
        np.sign(VALUES - 1000) * 100,
        (VALUES - 1000).clip(0),
    ],
    ids=["clipped", "saturated", "square", "nights"],
)
def test_real_extremes_are_values(values):
    dataset = read(table(values=values))
    assert (series(dataset), dataset.warnings) == (values.tolist(), [])
