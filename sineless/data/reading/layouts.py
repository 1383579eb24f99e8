"""Which way a table's series run."""

import re

import numpy as np

from sineless.data.dataset import Dataset
from sineless.data.reading import cells
from sineless.data.reading.by_columns import read_columns, read_wrapped, read_year_by_month
from sineless.data.reading.by_pairs import read_pairs
from sineless.data.reading.by_rows import read_rows
from sineless.data.reading.dates import TimeColumn
from sineless.data.reading.direction import FEWEST_STEPS, find_direction, refuse_wrapped, roughness
from sineless.data.reading.ids import (
    describing_columns,
    find_row_names,
    find_series_names,
    with_names_filled_down,
)
from sineless.data.reading.months import find_calendar, with_years_down, without_coverage_rows
from sineless.data.reading.numbers import Numbers
from sineless.data.reading.roles import Roles, find_roles, report_roles
from sineless.data.reading.schemas import Layout
from sineless.data.reading.spellings import MONTH_NUMBERS
from sineless.data.reading.table import Table
from sineless.data.reading.upload import Upload, no_numbers
from sineless.data.reading.vocabulary import are_numbered, suggests_id, suggests_time
from sineless.data.time.times import DAY
from sineless.errors import InvalidError

_UNORDERED = 0.7  # roughness
_MOST_WRAPPED = 12  # values on a line
_READERS = {
    "columns": read_columns,
    "long": read_columns,
    "rows": read_rows,
    "points": read_rows,
    "year_by_month": read_year_by_month,
    "wrapped": read_wrapped,
}


def read(table: Table, upload: Upload) -> Dataset:
    if not table.height:
        raise no_numbers()
    if upload.asked.layout == "distances":
        return read_pairs(table, upload)
    table = without_coverage_rows(with_years_down(table, upload), upload)
    asked, numbers = upload.asked, Numbers(table, upload)
    roles = find_roles(table, numbers, upload)
    if calendar := find_calendar(table, numbers, upload):
        roles.time, roles.values = calendar
    elif asked.layout == "year_by_month":
        raise InvalidError("layout", "needs a column of years and twelve of months. Use another.")
    layout = "year_by_month" if calendar else asked.layout or _choose(table, roles, numbers, upload)
    if layout in ("rows", "points"):
        if asked.channels:
            raise InvalidError("channels", "needs series that run down columns. Leave it out.")
        roles.time = None
        roles.ids = roles.ids if asked.id_column else find_row_names(table, roles)
    elif layout == "year_by_month" and not asked.id_column:
        roles.ids = [i for i in find_series_names(table, roles) if i not in roles.values]
    elif layout in ("columns", "long"):
        table = with_names_filled_down(table, roles)
        layout = _settle_series_down(table, roles, upload)
    upload.reading.layout = layout
    dataset = _READERS[layout](table, roles, numbers, upload)
    report_roles(table, roles, upload)
    return dataset


def _settle_series_down(table: Table, roles: Roles, upload: Upload) -> Layout:
    """Finds the ids, if there are any, and the columns that are left as values."""
    asked = upload.asked
    roles.values = [i for i in roles.values if table.kinds[i] != "gap"] or roles.values
    if not asked.id_column and asked.layout != "columns":
        roles.ids = find_series_names(table, roles)
        roles.values = [index for index in roles.values if index not in roles.ids]
    if asked.layout == "long" and not roles.ids:
        raise InvalidError("id_column", "no column tells the series apart. Name the one that does.")
    if not asked.value_column and len(roles.values) > 1:
        facts = describing_columns(table, roles)
        roles.values = [index for index in roles.values if index not in facts] or roles.values
    return "long" if roles.ids else "columns"


def _choose(table: Table, roles: Roles, numbers: Numbers, upload: Upload) -> Layout:
    """`columns` here stands for `long` too."""
    values = [index for index in roles.values if table.kinds[index] != "gap"]
    names = [table.header[index] for index in values]
    if upload.asked.channels or len(values) < 2:
        return "columns"
    if roles.time:
        return "rows" if _runs_across_despite(roles.time, table, values, numbers) else "columns"
    return "rows" if _are_times(names) else _choose_untimed(table, roles, values, numbers, upload)


def _choose_untimed(
    table: Table, roles: Roles, values: list[int], numbers: Numbers, upload: Upload
) -> Layout:
    """With no times either way, the names and the values' own smoothness decide."""
    names = [table.header[index] for index in values]
    row_names = roles.ids or find_row_names(table, roles)
    if not roles.ids and any(_holds_unread_times(table, index) for index in row_names):
        return "columns"
    has_names = any(table.kinds[i] == "text" or suggests_id(table.header[i]) for i in row_names)
    is_described = has_names or roles.label is not None or len(roles.attributes) == 2
    if not (is_described or any(table.header)) and len(values) <= _MOST_WRAPPED:
        refuse_wrapped(np.array([numbers.glance(index) for index in values]).T)
    if len(values) >= FEWEST_STEPS and (not any(names) or are_numbered(names)):
        if is_described or _take_leading_label(table, roles, numbers, row_names, upload):
            return "rows"
        return "rows" if _is_ragged(table, values) else find_direction(numbers.block(values).T)
    has_named_runs = has_names and are_numbered(names)
    if table.height <= len(values) or (has_named_runs and table.height < 50):
        return "rows" if is_described or not any(names) else "columns"
    is_plane = [name.casefold() for name in names] in (["x", "y"], ["x", "y", "z"])
    if (is_plane or is_described) and _is_unordered(table, roles, numbers, roles.label):
        return "rows" if has_named_runs else "points"
    return "columns"


def _runs_across_despite(
    time: TimeColumn, table: Table, values: list[int], numbers: Numbers
) -> bool:
    names = [table.header[index] for index in values]
    may_be_id = time.values.dtype.kind != "M" and not suggests_time(table.header[time.columns[0]])
    return (
        (may_be_id and cells.kind_of_column(names[:50]) == "date")
        or _has_a_day_in_each_row(time, names)
        or _has_steps_across(names, values, numbers)
    )


def _has_a_day_in_each_row(time: TimeColumn, names: list[str]) -> bool:
    steps = [name for name in names if re.search(r"\d", name)]  # unlike a day's total
    if len(steps) > len(names) / 2 and {cells.kind_of(name) for name in steps[:50]} == {"clock"}:
        return True
    is_daily = time.values.dtype.kind == "M" and not (time.values.view(np.int64) % DAY).any()
    hours = [re.sub(r"(?i)^(h|hr|hour|he)?[ _]?0?(?=\d)", "", name) for name in steps]
    return is_daily and any(hours == [str(hour + one) for hour in range(24)] for one in (0, 1))


def _has_steps_across(names: list[str], values: list[int], numbers: Numbers) -> bool:
    """Whether what looks like the time only says which recording a row is."""
    are_steps = all(
        re.fullmatch(r"(?i)|(?:[tdhvx]|time|step|val(?:ue)?)?[ _.]?\d+", name) for name in names
    )
    if len(values) < 2 * FEWEST_STEPS or not are_steps:
        return False
    block = np.array([numbers.glance(index)[:2000] for index in values[:60]])
    down = roughness(block)
    return down > _UNORDERED and roughness(block.T) < 0.6 * down


def _are_times(names: list[str]) -> bool:
    """Most of them: a few columns such as `elevation` may stand beside the steps."""
    some = names[:50]
    years = [name for name in some if re.match(r"(X|Y|YR)?(1[5-9]|20)\d\d\b", name)]
    months = [name for name in some if name.casefold() in MONTH_NUMBERS]
    timed = [name for name in some if cells.kind_of(name) in ("date", "clock")]
    enough = 0.8 * len(some)
    are_years = len(years) >= max(enough, 3) and are_numbered(years)
    return len(timed) >= enough or are_years or len(months) >= max(enough, 6)


def _holds_unread_times(table: Table, index: int) -> bool:
    """Such as months with no year. The rows are then steps, in the file's order."""
    name = table.header[index]
    is_named = suggests_time(name) and not suggests_id(name) and len(name) > 1
    are_months = all(cell.casefold() in MONTH_NUMBERS for cell in table.samples[index])
    return table.kinds[index] in ("text", "date") and (is_named or are_months)


def _take_leading_label(
    table: Table, roles: Roles, numbers: Numbers, row_names: list[int], upload: Upload
) -> bool:
    """A first column of a few words holds classes, unless the values run on down each word's rows."""
    may_be_label = table.kinds[0] == "text" and not row_names and not upload.asked.label_column
    if may_be_label and _is_unordered(table, roles, numbers, 0):
        roles.label = 0
        return True
    return False


def _is_ragged(table: Table, values: list[int]) -> bool:
    """Whether rows end at different places, in no order. Short columns would end once and for all."""
    filled = table.columns[values[-1]].is_not_null().to_numpy()
    ends = np.array([table.columns[index].is_null().to_numpy() for index in values[-50:]])
    only_at_end = not (ends[:-1] & ~ends[1:]).any()
    return bool(only_at_end and np.count_nonzero(np.diff(filled)) > 1 and filled.mean() < 0.7)


def _is_unordered(table: Table, roles: Roles, numbers: Numbers, label: int | None) -> bool:
    """Down the rows of one class, since rows that are sorted by class look smooth."""
    block = np.array([numbers.glance(index) for index in roles.values[:10]])
    if label is not None:
        classes = table.texts(label)
        block = block[:, (classes == classes.mode().sort()[0]).to_numpy()]
    return roughness(block) > _UNORDERED
