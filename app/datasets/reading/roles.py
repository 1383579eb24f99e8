"""Which columns are names, labels, places and values."""

from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
import polars as pl

from app.analysis.arrays import Floats
from app.datasets.reading import cells
from app.datasets.reading.direction import FEWEST_STEPS
from app.datasets.reading.numbers import Numbers
from app.datasets.reading.table import Table
from app.datasets.reading.time_column import TimeColumn, find_time, is_row_number, is_whole
from app.datasets.reading.upload import MOST_LISTED, Upload
from app.errors import InvalidError

_CALENDAR = {"year", "month", "day", "hour", "minute", "weekday", "week", "doy", "yr", "mnth", "hr"}


@dataclass
class Roles:
    values: list[int]
    time: TimeColumn | None = None
    ids: list[int] = field(default_factory=list)
    label: int | None = None
    attributes: dict[str, int] = field(default_factory=dict)

    @property
    def used(self) -> set[int]:
        times = self.time.columns if self.time else []
        label = [] if self.label is None else [self.label]
        return {*self.values, *times, *self.ids, *label, *self.attributes.values()}


def find_roles(table: Table, numbers: Numbers, upload: Upload) -> Roles:
    """What names and contents show, whichever way the series turn out to run."""
    asked = upload.asked
    time = None if asked.layout == "points" else find_time(table, numbers, upload)
    roles = Roles([], time, table.find(asked.id_column, "id_column") or [])
    for index in (
        table.find([asked.label_column] if asked.label_column else [], "label_column") or ()
    ):
        roles.label = index
    given = table.find(asked.value_column, "value_column") or []
    taken = roles.used | set(given)
    for index in (i for i in table.edges if i not in taken and table.kinds[i] != "gap"):
        name = cells.plain(table.header[index])
        if name in cells.ATTRIBUTES and table.kinds[index] == "number":
            roles.attributes[cells.ATTRIBUTES[name]] = index
        elif (
            name in cells.LABEL_NAMES
            and roles.label is None
            and not asked.label_column
            and _is_categorical(table, numbers, index)
        ):
            roles.label = index
    taken = roles.used
    candidates = [i for i in table.of_kind("number", "gap") if i not in taken]
    filled = [i for i in candidates if table.kinds[i] == "number"]
    aside = {i for i in filled[:12] if len(filled) > 1 and _is_bookkeeping(table, numbers, i, time)}
    roles.values = given or [i for i in candidates if i not in aside or len(aside) == len(filled)]
    if not given and not filled:  # then the only numbers are values, whatever they are called
        others = [*roles.attributes.values(), *([] if roles.label is None else [roles.label])]
        roles.values = [i for i in others if table.kinds[i] == "number"]
        roles.label, roles.attributes = None, {}
    if not roles.values:
        raise InvalidError(
            "file",
            "has no numbers besides its times and names. Pick some with value_column=.",
        )
    if (
        not given
        and not any(table.header)
        and len(roles.values) > FEWEST_STEPS
        and not asked.label_column
    ):
        _find_unnamed_label(roles, numbers, asked.layout)
    return roles


def _is_categorical(table: Table, numbers: Numbers, index: int) -> bool:
    if table.kinds[index] != "number":
        return True
    values = numbers.glance(index)
    known = values[~np.isnan(values)]
    return is_whole(known) and len(np.unique(known)) <= max(len(known) / 2, 10)


def _is_bookkeeping(table: Table, numbers: Numbers, index: int, time: TimeColumn | None) -> bool:
    """Whether a column of numbers counts rows, names series or repeats the time."""
    name = table.header[index]
    is_id = "id" in cells.words(name) or cells.plain(name) in cells.ID_WORDS
    is_calendar = cells.plain(name) in _CALENDAR
    repeats_time = time is not None and (
        cells.words(name) & {*cells.TIME_WORDS, "decimal"} or not name
    )
    may_count = index == table.of_kind("number")[0] and (
        cells.plain(name) in cells.COUNTER_NAMES or "#" in name or "sample" in name.lower()
    )
    if not (is_id or is_calendar or repeats_time or may_count):
        return False
    values = numbers.glance(index)
    known = values[~np.isnan(values)]
    rises = len(known) > 2 and bool((np.diff(known) > 0).all())
    if repeats_time and rises and (name or _is_decimal_year(known)):
        return True
    if may_count and (is_row_number(known) or (rises and is_whole(known) and any(table.header))):
        return True
    if is_calendar:
        return is_whole(known) and known.max(initial=0) <= 9999
    return is_id and is_whole(known)


def _is_decimal_year(values: Floats) -> bool:
    return bool(values[0] > 1500 and values[-1] < 2200 and not is_whole(values))


def _find_unnamed_label(roles: Roles, numbers: Numbers, layout: str | None) -> None:
    """With no header, a first or last column of a few whole numbers that is unlike its neighbours."""
    if layout == "columns" or (roles.time and layout != "rows"):
        return
    for columns in (roles.values[:3], roles.values[:-4:-1]):
        own, near, far = map(numbers.glance, columns)
        if not is_whole(own):
            continue
        distinct, theirs = len(np.unique(own)), len(np.unique(near))
        leap = np.nansum(np.abs(own - near)) / (np.nansum(np.abs(near - far)) + 1e-300)
        others_whole = is_whole(np.nan_to_num(near)) and is_whole(np.nan_to_num(far))
        is_few = distinct <= max(0.6 * len(own), 2)
        if distinct == 1:
            is_label = leap > 5 and not np.isnan(near).all() and own[0] != 0
        elif others_whole:
            is_label = is_few and (leap > 2.5 or 3 * distinct <= theirs)
        else:
            is_label = is_few or columns[0] == roles.values[0]
        if is_label and columns[0] != roles.values[0] and np.isnan(near).any():
            continue
        if is_label:
            roles.values.remove(columns[0])
            if is_few:
                roles.label = columns[0]
            return


def find_row_names(table: Table, roles: Roles) -> list[int]:
    """The columns that tell one row from another."""
    spare = _spare_columns(table, roles)
    frame = pl.DataFrame({str(index): table.columns[index] for index in spare})
    for columns in [*combinations(spare, 1), *combinations(spare[:4], 2)]:
        if frame.select(map(str, columns)).n_unique() == table.height:
            return list(columns)
    return spare[:1] if spare and cells.words(table.header[spare[0]]) & cells.ID_WORDS else []


def find_series_names(table: Table, roles: Roles) -> list[int]:
    """The columns that sort the rows of a long table into series, or none if it is not one."""
    spare = [i for i in _spare_columns(table, roles) if table.kinds[i] in ("text", "number")]
    spare = [i for i in spare if cells.plain(table.header[i]) not in _CALENDAR]
    spare += [roles.label] if roles.label is not None and roles.time else []
    counts = {index: table.columns[index].n_unique() for index in spare}
    spare = [index for index in spare if 1 < counts[index] <= table.height / 2]
    whole = [
        i
        for i in roles.values[:3]
        if len(roles.values) > 1
        and all(c.lstrip("-").removesuffix(".0").isdecimal() for c in table.samples.get(i, ["x"]))
    ]
    choices = [*combinations(spare, 1), *combinations(spare[:5], 2), *combinations(spare[:4], 3)]
    choices += [tuple(roles.attributes.values())] * bool(roles.attributes)
    if roles.time and (choices or whole):
        times = pl.Series(roles.time.values.view(np.int64))
        distinct = times.n_unique()
        for columns in [*choices, *combinations(whole, 1)] if distinct < 0.9 * table.height else ():
            frame = pl.DataFrame({str(index): table.columns[index] for index in columns})
            # A column of values also sets rows apart, but into far more groups than share a time.
            most = min(
                table.height / 2, (3 if columns[0] in whole else 1000) * table.height / distinct
            )
            if (
                frame.n_unique() <= most
                and frame.with_columns(time=times).n_unique() >= 0.98 * table.height
            ):
                return list(columns)
    for index in spare:
        is_named = bool(cells.words(table.header[index]) & cells.ID_WORDS)
        in_blocks = len(table.columns[index].rle()) == counts[index]
        leads = index < roles.values[0] and roles.time is None
        if (is_named and (in_blocks or roles.time is None)) or (
            leads and in_blocks and not table.header[index]
        ):
            return [index]
    return []


def _spare_columns(table: Table, roles: Roles) -> list[int]:
    """Those with no role yet, the ones that sound like names first."""
    used = roles.used
    spare = [i for i in table.edges if i not in used and table.kinds[i] != "gap"]
    return sorted(
        spare,
        key=lambda i: (
            not cells.words(table.header[i]) & cells.ID_WORDS,
            table.kinds[i] == "number",
        ),
    )


def report_roles(table: Table, roles: Roles, upload: Upload) -> None:
    reading, used = upload.reading, roles.used
    reading.time_column = [table.name(i) for i in roles.time.columns] if roles.time else []
    reading.id_column = [table.name(index) for index in roles.ids]
    reading.label_column = None if roles.label is None else table.name(roles.label)
    reading.value_column = (
        [table.name(i) for i in roles.values] if len(roles.values) <= MOST_LISTED else []
    )
    reasons = {
        "text": "holds text",
        "gap": "is empty",
        "number": "is not among the values",
    }
    for index in table.edges:
        if index not in used and (table.header[index] or table.kinds[index] != "gap"):
            reason = reasons.get(table.kinds[index], "holds other times")
            upload.leave_out(f"{table.title(index).replace('c', 'C', 1)}, which {reason}.")
