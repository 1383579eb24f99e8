"""Finding the column, or the columns, that say when each row was."""

import re
from itertools import pairwise

import numpy as np
import polars as pl

from sineless.data.reading.dates import UNKNOWN, TimeColumn, dated, parse_clocks, parse_dates
from sineless.data.reading.numbers import Numbers
from sineless.data.reading.sequences import is_whole_within, runs_one_way, without_gaps
from sineless.data.reading.table import Table
from sineless.data.reading.time_numbers import from_number_column
from sineless.data.reading.time_of_day import find_time_of_day, with_time_of_day
from sineless.data.reading.time_parts import from_part_columns, mondays
from sineless.data.reading.upload import Upload, quoted
from sineless.data.reading.vocabulary import TIME_WORDS, words
from sineless.data.time.times import DAY
from sineless.errors import InvalidError
from sineless.kernels.arrays import Ints


def find_time(table: Table, numbers: Numbers, upload: Upload) -> TimeColumn | None:
    given = table.find(upload.asked.time_column, "time_column")
    taken = {
        index
        for option in ("value_column", "id_column")
        for index in table.find(getattr(upload.asked, option), option) or ()
    }
    among = [i for i in table.edges if i not in taken] if given is None else given
    if given is None and not upload.asked.value_column:
        _refuse_side_by_side(table)
    found = (
        _from_lookalikes_of_months(table, among)
        or _from_dates(table, among, numbers, upload)
        or from_part_columns(table, among, numbers, given is not None)
        or from_number_column(table, among, numbers, given is not None)
        or _from_clock(table, among)
    )
    if given is None and not found:
        _warn_of_unread_dates(table, upload)
    if given and not found:
        raise InvalidError(
            "time_column", f"{table.title(given[0])} holds no dates or numbers. Choose another."
        )
    return found


def _warn_of_unread_dates(table: Table, upload: Upload) -> None:
    for index in table.of_kind("text"):
        example = table.samples[index][0]
        if words(table.header[index]) & TIME_WORDS and re.search(r"\d{4}", example):
            upload.warn(
                f"Times such as {quoted(example)} in {table.title(index)} were not understood, so the "
                "rows were taken in the file's order. To have them sorted, write them as 2024-01-31."
            )


def check_known(time: TimeColumn, table: Table) -> None:
    for row in np.flatnonzero(np.isnan(time.values))[:1].tolist():
        text = " ".join(table.texts(index)[row] for index in time.columns)
        raise InvalidError(
            "file",
            f"line {table.lines[row]} has {quoted(text) if text.strip() else 'nothing'} in "
            f"{table.title(time.columns[0])}, which is not a time. Correct it, or keep the rows in "
            "the file's order with time_column=none.",
        )


def _refuse_side_by_side(table: Table) -> None:
    """Series that were pasted beside each other, each with its own dates, share no time column."""
    for first, second in pairwise(table.of_kind("date")):
        is_same_name = _stem(table.header[first]) == _stem(table.header[second])
        has_values = all(
            "number" in part for part in (table.kinds[first:second], table.kinds[second:])
        )
        if is_same_name and has_values and table.samples[first] != table.samples[second]:
            raise InvalidError(
                "time_column",
                f"columns {first + 1} and {second + 1} hold different dates, each beside its own "
                f"values. Read one at a time, as with time_column={first + 1}&value_column="
                f"{first + 2} or time_column={second + 1}&value_column={second + 2}.",
            )


def _stem(name: str) -> str:
    return re.sub(r"[\d._ ]+$", "", name).casefold()


def _from_lookalikes_of_months(table: Table, among: list[int]) -> TimeColumn | None:
    """A season such as 2011/12, known by its first year; or a week such as 2011-35."""
    for index in [i for i in among if table.kinds[i] == "date"][:1]:
        found = [re.fullmatch(r"(\d{4})[-/](\d\d)", cell) for cell in set(table.samples[index])]
        pairs = [(int(pair[1]), int(pair[2])) for pair in found if pair]
        if len(pairs) < max(len(found), 2):
            return None
        are_seasons = all((year + 1) % 100 == part for year, part in pairs)
        if not are_seasons and len({part for _, part in pairs if part > 12}) < 3:
            return None
        texts = table.texts(index).str
        years, weeks = (
            t.cast(pl.Float64, strict=False).to_numpy() for t in (texts.head(4), texts.slice(5))
        )
        if are_seasons:
            return TimeColumn([index], years)
        if is_whole_within(years, 1, 9999) and is_whole_within(weeks, 1, 53):
            return dated([index], mondays(years.astype(np.int64), weeks.astype(np.int64)))
    return None


def _from_dates(
    table: Table, among: list[int], numbers: Numbers, upload: Upload
) -> TimeColumn | None:
    variety = {i: len(set(table.samples[i])) for i in among if table.kinds[i] == "date"}
    # Not a date of export or of entry, which many rows share; and a full time before its own date.
    rivals = [index for index in variety if variety[index] >= 0.8 * max(variety.values())]
    for index in sorted(rivals, key=lambda i: ":" not in table.samples[i][0])[:1]:
        column, sample = table.columns[index], table.samples[index]
        is_constant = variety[index] == 1 and table.height > 1 and column.n_unique() == 1
        time_of_day = find_time_of_day(table, among, numbers)
        if is_constant and not (upload.asked.time_column or time_of_day):
            return None
        seconds = time_of_day.seconds if time_of_day else None
        dates = parse_dates(column, sample, upload, table.header[index], seconds)
        if _may_lack_year(sample[0]) and not _moves_by_months(dates.ticks):
            return None
        return with_time_of_day(dated([index], *dates), time_of_day, table)
    return None


def _may_lack_year(cell: str) -> bool:
    """Jan 20 is a day, or else a month of 2020."""
    return re.fullmatch(r"[^\W\d]+\W+\d\d?(?: .*\d:\d\d.*)?", cell) is not None


def _moves_by_months(ticks: Ints) -> bool:
    known = ticks[ticks != UNKNOWN]
    steps = np.abs(np.diff(known))
    return bool(steps.any() and 28 * DAY <= np.median(steps[steps > 0]) <= 184 * DAY)


def _from_clock(table: Table, among: list[int]) -> TimeColumn | None:
    """Times of day with no date, as seconds. They go on counting past midnight."""
    for index in (i for i in among if table.kinds[i] == "clock"):
        seconds = parse_clocks(table.columns[index])
        if not runs_one_way(without_gaps(seconds), 0.75):
            continue
        if table.of_kind("text"):  # a step back may be the start of the next series
            return TimeColumn([index], seconds)
        has_no_hours = np.fmax.reduce(seconds) <= 3600 and "." in table.samples[index][0]
        turn = 3600 if has_no_hours else 86_400
        steps = np.nan_to_num(np.diff(seconds, prepend=seconds[0]))
        return TimeColumn([index], seconds - turn * np.cumsum(np.round(steps / turn)))
    return None
