"""A table of distances, with an object in each row and in each column."""

import numpy as np

from sineless.data.dataset import Dataset, numbered
from sineless.data.reading.assembly import as_scalars, distinct, joined_texts
from sineless.data.reading.numbers import Numbers
from sineless.data.reading.roles import Roles, report_roles
from sineless.data.reading.table import Table
from sineless.data.reading.upload import Upload, no_numbers
from sineless.data.reading.vocabulary import LABEL_NAMES, plain
from sineless.data.recordings import Recordings
from sineless.errors import InvalidError


def read_pairs(table: Table, upload: Upload) -> Dataset:
    """Objects may have any names, such as years, so no column's name makes it a time or a counter."""
    roles = _find_roles(table, upload)
    rows = Numbers(table, upload).block(roles.values).T
    for row, column in np.argwhere(np.isnan(rows))[:1]:
        raise InvalidError(
            "file",
            f"line {table.lines[row]}, {table.title(roles.values[column])} has no distance. Give a "
            "finite number for every pair, on both sides of the diagonal.",
        )
    heads, is_square = [table.header[i] for i in roles.values], len(rows) == rows.shape[1]
    if roles.ids:
        names = joined_texts(table, roles.ids).to_list()
    else:
        names = heads if is_square else numbered(len(rows))
    places = {name: place for place, name in enumerate(heads)}
    if names != heads and is_square and sorted(names) == sorted(places):
        rows = rows[:, [places[name] for name in names]]
        upload.note("The columns were put in the order of the rows.")
    report_roles(table, roles, upload)
    labels = None if roles.label is None else as_scalars(table.columns[roles.label])
    return Dataset(Recordings.of_rows(rows), distinct(names), "distances", labels)


def _find_roles(table: Table, upload: Upload) -> Roles:
    asked = upload.asked
    if asked.channels:
        raise InvalidError("channels", "does not apply to distances. Leave it out.")
    ids = table.find(asked.id_column, "id_column")
    if ids is None:
        ids = list(range(table.keys or _starts_with_names(table)))
    others = [index for index in range(table.keys, len(table.columns)) if index not in ids]
    labels = table.find([asked.label_column] if asked.label_column else [], "label_column")
    if labels is None:
        labels = [i for i in others if plain(table.header[i]) in LABEL_NAMES]
        labels = labels if len(others) == table.height + 1 else []  # or it names an object
    values = table.find(asked.value_column, "value_column") or [
        i for i in others if i not in labels[:1] and table.kinds[i] != "text"
    ]
    if not values:
        raise no_numbers()
    return Roles(values, None, ids, next(iter(labels), None))


def _starts_with_names(table: Table) -> bool:
    """Numbers are names if they stand below an empty corner, or if the header lists them too."""
    heads = set(table.header[1:]) - {""}
    is_cornered = bool(heads) and not table.header[0]
    return table.kinds[0] != "number" or is_cornered or set(table.texts(0)) <= heads
