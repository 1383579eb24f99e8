"""Which way a table's series run."""

import re

import numpy as np

from app.datasets.dataset import Dataset
from app.datasets.reading import cells
from app.datasets.reading.body import no_numbers
from app.datasets.reading.by_columns import read_columns, read_year_by_month
from app.datasets.reading.by_rows import read_rows
from app.datasets.reading.direction import FEWEST_STEPS, find_direction, roughness
from app.datasets.reading.numbers import Numbers
from app.datasets.reading.roles import (
    Roles,
    find_roles,
    find_row_names,
    find_series_names,
    report_roles,
)
from app.datasets.reading.schemas import Layout
from app.datasets.reading.spellings import MONTH_NUMBERS
from app.datasets.reading.table import Table
from app.datasets.reading.time_column import TimeColumn, is_whole
from app.datasets.reading.upload import Upload
from app.errors import InvalidError

_UNORDERED = 0.7  # roughness


def read(table: Table, upload: Upload) -> Dataset:
    if not table.height:
        raise no_numbers()
    asked, numbers = upload.asked, Numbers(table, upload)
    roles = find_roles(table, numbers, upload)
    calendar = _find_months(table, roles, numbers, upload)
    layout = asked.layout or (
        "year_by_month" if calendar else _choose(table, roles, numbers, upload)
    )
    if layout == "year_by_month":
        if calendar is None:
            raise InvalidError(
                "layout", "needs a column of years and twelve of months. Use another."
            )
        roles.time, roles.values = calendar
    if layout in ("rows", "points"):
        if asked.channels:
            raise InvalidError("channels", "needs series that run down columns. Leave it out.")
        roles.time = None
        roles.ids = roles.ids if asked.id_column else find_row_names(table, roles)
    else:
        roles.values = [
            i for i in roles.values if table.kinds[i] != "gap" or calendar
        ] or roles.values
        if not asked.id_column and asked.layout != "columns":
            roles.ids = find_series_names(table, roles)
            roles.values = [index for index in roles.values if index not in roles.ids]
        if layout != "year_by_month":
            if layout == "long" and not roles.ids:
                raise InvalidError(
                    "id_column", "no column tells the series apart. Name the one that does."
                )
            layout = "long" if roles.ids else "columns"
    upload.reading.layout = layout
    build = {"rows": read_rows, "points": read_rows, "year_by_month": read_year_by_month}
    dataset = build.get(layout, read_columns)(table, roles, numbers, upload)
    report_roles(table, roles, upload)
    return dataset


def _find_months(
    table: Table, roles: Roles, numbers: Numbers, upload: Upload
) -> tuple[TimeColumn, list[int]] | None:
    """The years and the twelve months, if this is such a table."""
    if upload.asked.layout not in (None, "year_by_month") or not 13 <= len(table.columns) <= 40:
        return None
    by_month: dict[int, int] = {}
    for index, name in enumerate(table.header):
        by_month.setdefault(MONTH_NUMBERS.get(cells.plain(name), 0), index)
    months = [by_month.get(month, -1) for month in range(1, 13)]
    for index in table.of_kind("number"):
        years = numbers.glance(index)
        if index in months or not (is_whole(years) and years.min() > 1000 and years.max() < 2400):
            continue
        after = table.header[index + 1 : index + 13]
        is_numbered = [re.sub(r"^\D?0?", "", name) for name in after] == list(
            map(str, range(1, 13))
        )
        is_bare = not any(table.header) and len(table.columns) <= 14 and index == 0
        if min(months) >= 0:
            return TimeColumn([index], years), months
        if len(after) == 12 and (
            is_numbered
            or upload.asked.layout
            or (is_bare and len(np.unique(years)) == len(years) and np.ptp(years) < 2 * len(years))
        ):
            return TimeColumn([index], years), list(range(index + 1, index + 13))
    return None


def _choose(table: Table, roles: Roles, numbers: Numbers, upload: Upload) -> Layout:
    """`columns` here stands for `long` too."""
    values = [index for index in roles.values if table.kinds[index] != "gap"]
    names = [table.header[index] for index in values]
    if upload.asked.channels or len(values) < 2:
        return "columns"
    if _are_times(names) and not (roles.time and cells.kind_of(names[0]) != "clock"):
        return "rows"
    if roles.time:
        is_daily = (
            roles.time.values.dtype.kind == "M"
            and not (roles.time.values.view(np.int64) % 86_400_000_000).any()
        )
        hours = [re.sub(r"(?i)^(h|hr|hour|he)?[ _]?0?(?=\d)", "", name) for name in names]
        is_day = any(hours == [str(hour) for hour in range(first, first + 24)] for first in (0, 1))
        return "rows" if is_daily and is_day else "columns"
    described = roles.label is not None or len(roles.attributes) == 2
    row_names = roles.ids or find_row_names(table, roles)
    has_names = any(
        table.kinds[i] == "text" or cells.words(table.header[i]) & cells.ID_WORDS for i in row_names
    )
    is_series = len(values) >= FEWEST_STEPS and (not any(names) or _are_numbered(names))
    if is_series and (described or has_names):
        return "rows"
    first_text = table.kinds[0] == "text" and not row_names
    if (
        is_series
        and first_text
        and not upload.asked.label_column
        and _roughness_down(table, roles, numbers, 0) > _UNORDERED
    ):
        roles.label = 0
        return "rows"
    if is_series:
        return "rows" if _is_ragged(table, values) else find_direction(numbers.block(values).T)
    if table.height <= len(values) or (has_names and _are_numbered(names) and table.height < 50):
        return "rows" if described or has_names or not any(names) else "columns"
    is_plane = [name.casefold() for name in names] in (["x", "y"], ["x", "y", "z"])
    if (is_plane or described or has_names) and _roughness_down(
        table, roles, numbers, roles.label
    ) > _UNORDERED:
        return "rows" if _are_numbered(names) and has_names else "points"
    return "columns"


def _are_times(names: list[str]) -> bool:
    some = names[:50]
    kinds = {cells.kind_of(name) for name in some}
    is_years = all(
        re.match(r"(X|Y|YR)?(1[5-9]|20)\d\d\b", name) for name in some
    ) and _are_numbered(some)
    is_months = len(some) > 5 and all(name.casefold() in MONTH_NUMBERS for name in some)
    return kinds in ({"date"}, {"clock"}) or (is_years and len(some) > 2) or is_months


def _are_numbered(names: list[str]) -> bool:
    """Like t1, t2, t3, or wavelengths."""
    return len({re.sub(r"[-\d.]+", "0", name) for name in names}) == 1 and any(
        map(str.isdigit, names[0])
    )


def _is_ragged(table: Table, values: list[int]) -> bool:
    """Whether rows end at different places, in no order. Short columns would end once and for all."""
    filled = table.columns[values[-1]].is_not_null().to_numpy()
    ends = np.array([table.columns[index].is_null().to_numpy() for index in values[-50:]])
    only_at_end = not (ends[:-1] & ~ends[1:]).any()
    return bool(only_at_end and np.count_nonzero(np.diff(filled)) > 1 and filled.mean() < 0.7)


def _roughness_down(table: Table, roles: Roles, numbers: Numbers, label: int | None) -> float:
    """Within each class, since rows that are sorted by class look smooth."""
    block = np.array([numbers.glance(index) for index in roles.values[:10]])
    if label is None:
        return roughness(block)
    classes = table.texts(label)
    return roughness(block[:, (classes == classes.mode().sort()[0]).to_numpy()])
