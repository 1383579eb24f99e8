"""Which columns are time, labels, places and values."""

from dataclasses import dataclass, field

import numpy as np

from sineless.data.reading.dates import TimeColumn
from sineless.data.reading.direction import FEWEST_STEPS
from sineless.data.reading.numbers import Numbers
from sineless.data.reading.sequences import (
    always_rises,
    counts_by_one,
    is_row_number,
    is_whole,
    is_whole_within,
    without_gaps,
)
from sineless.data.reading.table import Table
from sineless.data.reading.time_column import find_time
from sineless.data.reading.upload import MOST_LISTED, Upload
from sineless.data.reading.vocabulary import (
    ATTRIBUTES,
    CALENDAR,
    COUNTER_NAMES,
    ID_WORDS,
    LABEL_NAMES,
    TIME_WORDS,
    are_numbered,
    plain,
    words,
)
from sineless.errors import InvalidError
from sineless.kernels.arrays import Floats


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
    time = None if asked.layout in ("points", "wrapped") else find_time(table, numbers, upload)
    given = table.find(asked.value_column, "value_column") or []
    roles = Roles(given, time, table.find(asked.id_column, "id_column") or [])
    if asked.label_column:
        roles.label = next(iter(table.find([asked.label_column], "label_column") or ()), None)
    _find_places_and_label(table, roles, numbers, seek_label=not asked.label_column)
    if not given:
        _find_values(table, roles, numbers)
    may_hide_label = not (given or asked.label_column or any(table.header))
    may_run_across = asked.layout == "rows" or (asked.layout in (None, "points") and not roles.time)
    if may_hide_label and may_run_across and len(roles.values) > FEWEST_STEPS:
        _find_unnamed_label(roles, numbers)
    return roles


def _find_places_and_label(table: Table, roles: Roles, numbers: Numbers, seek_label: bool) -> None:
    taken = roles.used
    for index in (i for i in table.edges if i not in taken and table.kinds[i] != "gap"):
        name = plain(table.header[index])
        if name in ATTRIBUTES and table.kinds[index] == "number":
            roles.attributes[ATTRIBUTES[name]] = index
        elif seek_label and roles.label is None and _is_label(table, numbers, index):
            roles.label = index


def _is_label(table: Table, numbers: Numbers, index: int) -> bool:
    name = plain(table.header[index])
    beside = table.header[index + 1 :][:FEWEST_STEPS] or table.header[:index][-FEWEST_STEPS:]
    is_y_beside_steps = name == "y" and len(beside) == FEWEST_STEPS and are_numbered(beside)
    if name not in LABEL_NAMES and not is_y_beside_steps:
        return False
    if table.kinds[index] != "number":
        return True
    known = without_gaps(numbers.glance(index))
    return is_whole(known) and len(np.unique(known)) <= max(len(known) / 2, 10)


def _find_values(table: Table, roles: Roles, numbers: Numbers) -> None:
    taken = roles.used
    candidates = [i for i in table.of_kind("number", "gap") if i not in taken and i >= table.keys]
    filled = [i for i in candidates if table.kinds[i] == "number"]
    if filled:
        several = filled[:12] if len(filled) > 1 else []
        aside = {i for i in several if _is_bookkeeping(table, numbers, i, roles.time)}
        aside |= {i for i in filled[1:] if _is_side_note(table, i)}
        roles.values = [i for i in candidates if i not in aside or len(aside) == len(filled)]
    else:  # then the only numbers are values, whatever they are called
        others = [*roles.attributes.values(), *([] if roles.label is None else [roles.label])]
        roles.values = [i for i in others if table.kinds[i] == "number"]
        roles.label, roles.attributes = None, {}
    if not roles.values:
        raise InvalidError(
            "file", "has no numbers besides its times and names. Pick some with value_column=."
        )


def _is_side_note(table: Table, index: int) -> bool:
    """A few numbers with no name, beside a table that has names, such as its mean."""
    is_unnamed = not table.header[index] and any(table.header[:2])
    return is_unnamed and table.columns[index].null_count() > 0.8 * table.height


def _is_bookkeeping(table: Table, numbers: Numbers, index: int, time: TimeColumn | None) -> bool:
    """Whether a column of numbers counts rows, names series or repeats the time."""
    name = table.header[index]
    if _counts_rows(table, numbers, index, time) or (
        time and _repeats_time(name, numbers, index, time)
    ):
        return True
    if plain(name) in CALENDAR:
        known = without_gaps(numbers.glance(index))
        numbers_periods = len(known) > 2 and always_rises(known)
        return is_whole_within(known, 0, np.inf if numbers_periods else CALENDAR[plain(name)])
    if "id" not in words(name) and plain(name) not in ID_WORDS:
        return False
    known = without_gaps(numbers.glance(index))
    # Where each row has its own time, a `sensor` of many values is what the sensor read.
    is_reading = (
        "id" not in words(name)
        and time is not None
        and len(np.unique(known)) > 20
        and len(np.unique(time.values)) > 0.9 * table.height
    )
    return is_whole(known) and not is_reading


def _counts_rows(table: Table, numbers: Numbers, index: int, time: TimeColumn | None) -> bool:
    name = table.header[index]
    is_first = index == table.of_kind("number")[0]
    says_so = plain(name) in COUNTER_NAMES or "#" in name or "sample" in name.lower()
    if not says_so:
        return index == 0 and time is not None and is_row_number(numbers.glance(index))
    if not is_first:
        return bool(name) and counts_by_one(numbers.glance(index))
    known = without_gaps(numbers.glance(index))
    is_filtered_index = any(table.header) and len(known) > 2 and always_rises(known)
    is_joined_index = index == 0 and not name and any(table.header) and time is not None
    return is_row_number(known) or ((is_filtered_index or is_joined_index) and is_whole(known))


def _repeats_time(name: str, numbers: Numbers, index: int, time: TimeColumn) -> bool:
    if name and not words(name) & {*TIME_WORDS, "decimal", "year"}:
        return False
    if not name and index > max(time.columns) + 1:
        return False
    values = numbers.glance(index)
    times = time.as_numbers
    moves_alike = np.array_equal(values[1:] > values[:-1], times[1:] > times[:-1])
    return len(values) > 2 and moves_alike and bool(name or _are_decimal_years(values))


def _are_decimal_years(values: Floats) -> bool:
    return bool(values.min() > 1500 and values.max() < 2200 and not is_whole(values))


def _find_unnamed_label(roles: Roles, numbers: Numbers) -> None:
    """With no header, a first or last column of a few whole numbers that is unlike its neighbours."""
    for columns, is_first in ((roles.values[:3], True), (roles.values[:-4:-1], False)):
        own, near, far = map(numbers.glance, columns)
        rows_end_early = not is_first and np.isnan(near).any()
        if not is_whole(own) or rows_end_early:
            continue
        is_few = len(np.unique(own)) <= max(0.6 * len(own), 2)
        if _stands_apart(own, near, far, is_few, is_first):
            roles.values.remove(columns[0])
            roles.label = columns[0] if is_few else None
            return


def _stands_apart(own: Floats, near: Floats, far: Floats, is_few: bool, is_first: bool) -> bool:
    """`own` holds whole numbers, and `near` and `far` are the next two columns."""
    leap, step = np.nansum(np.abs(own - near)), np.nansum(np.abs(near - far))
    distinct = len(np.unique(own))
    if distinct == 1:
        return bool(leap > 5 * step and own[0] != 0)
    if is_whole(without_gaps(near)) and is_whole(without_gaps(far)):
        return is_few and bool(leap > 2.5 * step or 3 * distinct <= len(np.unique(near)))
    return is_few or is_first


def spare_texts(table: Table, roles: Roles) -> dict[str, int]:
    """Named columns of text that have no role. They may describe a series, as its continent does."""
    used = roles.used
    spare = {table.header[i]: i for i in table.of_kind("text") if i not in used}
    return {name: index for name, index in spare.items() if name and name not in roles.attributes}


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
