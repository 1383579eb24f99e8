"""Small files in many styles, and reading them without a server."""

import io

import numpy as np
import pytest
import xlsxwriter

from sineless.data.reading.files import read_file
from sineless.data.reading.schemas import Choices
from sineless.errors import SinelessError
from sineless.limits import Limits

VALUES = np.round(1000 + 400 * np.sin(np.arange(80) / 3), 2)
DAYS = (np.datetime64("2021-01-25") + np.arange(80)).tolist()


def read(content, **choices):
    if isinstance(content, list):
        content = "\n".join(content) + "\n"
    data = content.encode() if isinstance(content, str) else content
    return read_file(data, Choices(**choices), Limits())


def refusal(content, **choices):
    with pytest.raises(SinelessError) as caught:
        read(content, **choices)
    assert caught.value.status < 500
    return str(caught.value)


def series(dataset, index=0):
    """With None for a gap."""
    return [None if np.isnan(v) else v for v in dataset.recordings.series(index)[0].tolist()]


def times(dataset, index=0):
    return dataset.times.at(index, np.arange(dataset.recordings.lengths[index]))


def table(row="{day},{value}", header="date,value", days=DAYS, values=VALUES):
    """`comma` is the value with a decimal comma, and `german` has thousands points too."""
    lines = [] if header is None else [header]
    for index, (day, value) in enumerate(zip(days, values, strict=False)):
        german = f"{value:,.2f}".translate(str.maketrans(",.", ".,"))
        comma = german.replace(".", "")
        lines.append(row.format(day=day, value=value, comma=comma, german=german, i=index))
    return lines


def workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(index, 0, row)
    return content.getvalue()


def npy(array):
    content = io.BytesIO()
    np.save(content, array)
    return content.getvalue()
