"""The choices in reading a file: as a user overrides them, and as they were made."""

from typing import Annotated, Literal, get_origin

from pydantic import BaseModel, Field

Layout = Literal["columns", "rows", "long", "year_by_month", "points", "wrapped", "distances"]
Delimiter = Literal["comma", "semicolon", "tab", "pipe", "space", "none"]
DecimalMark = Literal["point", "comma"]
DateOrder = Literal["dmy", "mdy", "ymd"]
_Name = Annotated[str, Field(max_length=1000)]
_COLUMN = "by name, or by number from 1"


class Choices(BaseModel):
    """How to read a file. What is left out is worked out from the file."""

    layout: Layout | None = Field(
        None,
        description="`columns`: a series in each column. `rows`: a series in each row. `long`: "
        "id, time and value. `year_by_month`: a row for each year. `points`: a vector in each row. "
        "`wrapped`: one series that runs on from line to line. "
        "`distances`: a matrix of distances between objects.",
    )
    sheet: _Name | None = Field(None, description=f"A workbook's sheet, {_COLUMN}.")
    encoding: _Name | None = Field(
        None, description="Such as `cp1251`. UTF-8, UTF-16 and cp1252 are recognised."
    )
    delimiter: Delimiter | None = Field(
        None,
        description="What separates cells. `space` is any run of blanks; `none` is one column.",
    )
    decimal: DecimalMark | None = Field(
        None, description="The decimal mark. The other one then separates thousands."
    )
    header_row: int | None = Field(
        None, ge=0, le=2**31, description="The line that names the columns, from 1; 0 for none."
    )
    time_column: list[_Name] = Field(
        [],
        description=f"The time column, {_COLUMN}; `none` for none. Give several for a date and a "
        "time of day, or for year, month, day and so on.",
    )
    date_order: DateOrder | None = Field(None, description="Of day, month and year in 01/02/03.")
    id_column: list[_Name] = Field(
        [],
        description=f"The column that names each series, {_COLUMN}; `none` for none. Several may be given.",
    )
    label_column: _Name | None = Field(
        None, description=f"The column of known classes, {_COLUMN}; `none` for none."
    )
    value_column: list[_Name] = Field(
        [],
        description=f"A column to read values from, {_COLUMN}. Several may be given. Default: all.",
    )
    missing: list[_Name] = Field(
        [],
        description="A number or a text that marks a gap. Several may be given. It replaces the search for "
        "stand-ins such as -999; `none` only turns that off.",
    )
    fill_gaps: bool = Field(
        True, description="Turn a regular series' missing time steps into gaps."
    )
    channels: bool = Field(False, description="Read the value columns as one series' channels.")


LISTED_CHOICES = {
    name for name, about in Choices.model_fields.items() if get_origin(about.annotation) is list
}


class Reading(Choices):
    """How a file was understood. Each choice is also a query parameter that overrides it."""

    format: Literal["text", "xlsx", "npy", "ts", "parquet", "frame"] = Field(
        "text",
        description="Recognised from the content, not from the name. A `frame` came from Python.",
    )
    compression: Literal["gzip", "zip"] | None = Field(None, description="If it was compressed.")
    left_out: list[str] = Field([], description="Lines, columns and sheets that were not read.")
    notes: list[str] = Field([], description="What was reordered, filled in or taken for a gap.")
    warnings: list[str] = Field([], description="Doubts, which every job on the data repeats.")
