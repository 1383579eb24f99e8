"""Lists, arrays and frames, as Python users hold them."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest

import sineless

ROWS = np.random.default_rng(0).standard_normal((12, 40)).cumsum(axis=1)
NAMES = [f"s{number}" for number in range(12)]
NUMBERS = [str(number) for number in range(12)]
CODES = [str(10001 + 37 * number % 101) for number in range(12)]
DAYS = pd.date_range("2020-01-01", periods=40)
WIDE = pd.DataFrame(ROWS.T, DAYS, NAMES)
LONG = WIDE.rename_axis("date").reset_index().melt("date", var_name="shop", value_name="sold")


def as_polars(frame):
    return pl.DataFrame({name: frame[name].to_list() for name in frame})


SAME_SERIES = {
    "array": (ROWS, NUMBERS, False),
    "lists": (ROWS.tolist(), NUMBERS, False),
    "Fortran order": (np.asfortranarray(ROWS), NUMBERS, False),
    "tslearn": (ROWS[:, :, None], NUMBERS, False),
    "aeon": (ROWS[:, None], NUMBERS, False),
    "JSON form": ({"series": ROWS, "names": NAMES, "times": DAYS}, NAMES, True),
    "wide": (WIDE, NAMES, True),
    "wide, newest first": (WIDE[::-1], NAMES, True),
    "wide, dates as a column": (WIDE.reset_index(), NAMES, True),
    "wide, dates as text": (WIDE.set_axis(DAYS.strftime("%Y-%m-%d")), NAMES, True),
    "wide, periods": (WIDE.to_period(), NAMES, True),
    "wide, numbered columns": (WIDE.set_axis(range(12), axis=1), NUMBERS, True),
    "wide, filtered": (WIDE.set_axis(np.arange(40) ** 2), NAMES, False),
    "dates across": (WIDE.T, NAMES, True),
    "bare rows": (pd.DataFrame(ROWS), NUMBERS, False),
    "named rows": (pd.DataFrame(ROWS, NAMES), NAMES, False),
    "rows with ids": (pd.DataFrame(ROWS, range(70, 82)), list(map(str, range(70, 82))), False),
    "rows with a named id": (
        pd.DataFrame(ROWS, pd.Index(range(12), name="store_id"), range(1, 41)),
        NUMBERS,
        False,
    ),
    "steps with a named counter": (WIDE.set_axis(pd.RangeIndex(1, 41, name="obs")), NAMES, False),
    "rows by postcode": (pd.DataFrame(ROWS, CODES), CODES, False),
    "rows by two levels": (
        pd.DataFrame(ROWS, pd.MultiIndex.from_product([["a", "b"], range(6)])),
        [f"{letter} {number}" for letter in "ab" for number in range(6)],
        False,
    ),
    "joined with row numbers": (
        pd.concat({name: WIDE[name].rename("sold").reset_index() for name in NAMES}),
        NAMES,
        True,
    ),
    "joined under numbers": (pd.concat({n: WIDE[f"s{n}"] for n in range(12)}), NUMBERS, True),
    "grouped": (LONG.groupby("shop", sort=False).apply(lambda rows: rows), NAMES, True),
    "stacked, steps first": (WIDE.reset_index(drop=True).stack(), NAMES, False),
    "stacked, steps last": (pd.DataFrame(ROWS).stack(), NUMBERS, False),
    "sktime": (
        pd.DataFrame(ROWS).stack().rename_axis(["instances", "timepoints"]).to_frame("dim"),
        NUMBERS,
        False,
    ),
    "time in parts": (
        LONG.assign(year=2020, month=LONG["date"].dt.month, day=LONG["date"].dt.day)
        .drop(columns="date")
        .set_index(["shop", "year", "month", "day"]),
        NAMES,
        True,
    ),
    "undated, by shop": (LONG.set_index("shop")["sold"], NAMES, False),
    "list of undated series": ([pd.Series(row) for row in ROWS], NUMBERS, False),
    "list of Polars series": (
        [pl.Series(n, row) for n, row in zip(NAMES, ROWS, strict=True)],
        NAMES,
        False,
    ),
    "list of series, dates as text and newest first": (
        [WIDE[name].set_axis(DAYS.astype(str))[::-1] for name in NAMES],
        NAMES,
        True,
    ),
    "long": (LONG, NAMES, True),
    "long, categories": (LONG.astype({"shop": "category"}), NAMES, True),
    "long, by shop": (LONG.set_index("shop"), NAMES, True),
    "long, by date and shop": (LONG.set_index(["date", "shop"]), NAMES, True),
    "long series": (LONG.set_index(["shop", "date"])["sold"], NAMES, True),
    "list of series": ([WIDE[name] for name in NAMES], NAMES, True),
    "Polars, wide": (as_polars(WIDE.reset_index()), NAMES, True),
    "Polars, long": (as_polars(LONG), NAMES, True),
    "Polars, bare rows": (pl.DataFrame(ROWS), NUMBERS, False),
    "open file": (io.StringIO(WIDE.to_csv()), NAMES, True),
}


@pytest.mark.parametrize(("data", "names", "is_dated"), SAME_SERIES.values(), ids=SAME_SERIES)
def test_every_form_gives_the_same_series(data, names, is_dated):
    dataset = sineless.read(data)
    np.testing.assert_array_equal(dataset.recordings.values, ROWS.reshape(1, -1))
    assert (dataset.names, dataset.kind, bool(dataset.times)) == (names, "series", is_dated)
    if is_dated:
        np.testing.assert_array_equal(dataset.times.of(11, np.arange(40)), DAYS)


@pytest.mark.parametrize(
    "data",
    [
        [1, None, 3],
        (1.0, np.nan, 3.0),
        np.array([[1], [np.nan], [3]], dtype=np.float32),
        np.ma.masked_equal([1, 2, 3], 2),
        pd.Series([1, None, 3], dtype="Int64", name="year"),
        pd.Series([1, 3], pd.to_timedelta([0, 2], "s")).reindex(pd.to_timedelta([0, 1, 2], "s")),
        pd.Series([1, None, 3], DAYS[:3], name=1),
        pd.Series([1, None, 3], ["a", "b", "a"]),
        pl.Series([1, None, 3]),
    ],
)
def test_one_series_with_a_gap(data):
    np.testing.assert_array_equal(sineless.read(data).recordings.series(0), [[1, np.nan, 3]])


def test_a_missing_day_is_a_gap_and_a_zone_gives_utc():
    dataset = sineless.read(WIDE["s0"].drop(DAYS[5]).tz_localize("Asia/Kolkata"))
    assert np.flatnonzero(np.isnan(dataset.recordings.values)).tolist() == [5]
    assert dataset.times.at(0, np.array([0])) == ["2019-12-31T18:30:00Z"]


def test_unequal_lengths_in_each_library_s_form(rng):
    series = [rng.random((2, length)) for length in (30, 12, 20)]
    padded = np.array(
        [np.pad(one.T, [(0, 30 - len(one.T)), (0, 0)], constant_values=np.nan) for one in series]
    )
    for data in (series, [one.T for one in series], [one.tolist() for one in series], padded):
        found = sineless.read(data).recordings
        np.testing.assert_array_equal(found.values, np.hstack(series))
        assert found.lengths.tolist() == [30, 12, 20]


def test_an_index_of_row_numbers_or_hours_does_not_split_a_series():
    hours = pd.date_range("2024-01-01", periods=480, freq="h")
    load = pd.Series(ROWS.ravel(), hours, name="load")
    for index in ([range(480), hours], [hours.normalize(), hours.hour.rename("hour")]):
        dataset = sineless.read(load.set_axis(pd.MultiIndex.from_arrays(index)).to_frame())
        assert dataset.names == ["load"]
        np.testing.assert_array_equal(dataset.times.values, hours)


def test_many_numbered_channels_under_a_counter_still_run_down():
    index = pd.MultiIndex.from_product([range(2), range(20)], names=["instances", "timepoints"])
    dataset = sineless.read(pd.DataFrame(ROWS.T, index).add_prefix("dim_"))
    assert dataset.recordings.lengths.tolist() == [20] * 24


def test_years_across_are_times():
    assert sineless.read(pd.DataFrame(ROWS, NAMES, range(1980, 2020))).times.values[0] == 1980


def test_a_list_of_frames_has_their_columns_as_channels_by_name():
    dataset = sineless.read([WIDE[["s0", "s1"]], WIDE[["s1", "s0"]][:30]])
    np.testing.assert_array_equal(dataset.recordings.values, np.hstack([ROWS[:2], ROWS[:2, :30]]))
    assert dataset.times.at(1, np.array([29])) == ["2020-01-30T00:00:00"]


def test_short_rows_are_points_unless_the_layout_says_otherwise():
    assert sineless.read(ROWS[:, :3]).kind == "points"
    assert sineless.read(ROWS[:, :3], layout="rows").kind == "series"
    assert sineless.read(ROWS[:, :3], layout="columns").recordings.lengths.tolist() == [12] * 3


def test_choices_take_numbers_and_single_names():
    assert sineless.read(WIDE, value_column="s3").names == ["s3"]
    assert sineless.read(WIDE, value_column=NAMES[:2], channels=True).recordings.channels == 2
    assert np.isnan(sineless.read(pd.Series([1, 7, 2]), missing=7).recordings.values[0, 1])


@pytest.mark.parametrize(
    ("data", "choices", "message"),
    [
        ([1, "2"], {}, "data[1]: Input should be a valid number, not '2'."),
        ([[1, 2], [3, np.inf]], {}, "data[1][1]: is not a finite number."),
        ([1e200], {}, "beyond the limit of 1e+100"),
        (ROWS * 1j, {}, "data[0][0]: Input should be a valid number"),
        (DAYS.to_numpy(), {}, "data[0]: Input should be a valid number"),
        ([], {}, "has the shape (0,)"),
        ({1, 2}, {}, "is of type set"),
        ([[1, 2], [None]], {}, "data[1]: holds only gaps"),
        ([np.ones((2, 9)), np.ones((3, 30))], {}, "data[1]: has 3 channels but the first has 2"),
        (WIDE.assign(closed=np.nan), {}, "data: column 'closed' holds only gaps"),
        (pd.DataFrame(np.vstack([ROWS, ROWS[:1] * np.nan])), {}, "series '12' holds only gaps"),
        (pl.DataFrame({"id": [1, 2], "sold": [[1, 2], [3]]}), {}, "sold holds lists"),
        (LONG.groupby("shop")["sold"].apply(list), {}, "sold holds lists"),
        ([WIDE["s0"], pd.Series(ROWS[1])], {}, "mix dates, zones, numbers or text"),
        ([WIDE[["s0"]], WIDE[["s1"]]], {}, "data[1]: has other columns than the first"),
        (WIDE.to_records(), {}, "is of type recarray"),
        (pd.DataFrame(), {}, "data: holds no rows of numbers"),
        ({"values": [1], "nmae": "a"}, {}, "data.nmae: is not a known field"),
        ("no such file.csv", {}, "'no such file.csv' cannot be read"),
        (ROWS, {"decimal": "comma"}, "decimal: does not apply to lists and arrays"),
        (WIDE, {"sheet": 1}, "sheet: does not apply to frame"),
        (WIDE, {"sep": ";"}, "sep: is not a way of reading"),
        (WIDE, {"layout": "wide"}, "layout: Input should be 'columns'"),
    ],
)
def test_bad_data_is_refused_with_its_place(data, choices, message):
    with pytest.raises(sineless.InvalidError) as caught:
        sineless.read(data, **choices)
    assert message in str(caught.value)


def test_the_limits_follow_the_environment(monkeypatch):
    monkeypatch.setenv("SINELESS_MAX_VALUES", "100")
    monkeypatch.setenv("SINELESS_MAX_BODY_BYTES", "100")
    for data in (ROWS, WIDE, WIDE.to_csv().encode()):
        with pytest.raises(sineless.SinelessError, match=r"limit (is|of) 100"):
            sineless.read(data)


def test_a_dataset_does_not_change_with_its_input():
    rows = ROWS.copy()
    held = [sineless.read(rows), sineless.read(pd.Series(rows[0], copy=False))]
    rows[:] = 0
    assert [one.recordings.values[0, 0] for one in held] == [ROWS[0, 0]] * 2


def test_points_that_lack_a_coordinate_are_not_taken_for_series(rng):
    points = rng.random((50, 2))
    points[7, 1] = np.nan
    with pytest.raises(sineless.InvalidError, match="lack a coordinate"):
        sineless.read(points)
    assert sineless.read(points, layout="rows").kind == "series"
