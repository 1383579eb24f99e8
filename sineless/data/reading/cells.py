"""What a single cell looks like."""

import re
from collections import Counter
from functools import lru_cache
from typing import Literal

from sineless.data.reading.spellings import CLOCK_ALONE, date_format, respell

Kind = Literal["gap", "number", "date", "clock", "text"]
DATA = ("number", "date", "clock")

# These patterns are also given to Polars, whose expressions cannot look ahead or behind.
GAP = (
    r"(?i)^(?:[-.?*_/\u2013\u2014\u2026]*|#?n[./]?[ad]\.?|-?nan|nat|<na>|null|none|nil|\\n|missing|"
    r":(?: [a-z]{1,2})?|no ?data|k\.a\.|#[a-z/0]+[!?]|#nv|#+|-?1\.#(?:ind|qnan)0*)$"
)
CURRENCY = r"(?:(?:US|R|C|A|HK)?\$|[€£¥₹₩₽]|USD|EUR|GBP|CHF)"
UNIT = (
    rf"(?:%|‰|{CURRENCY}|[°º] ?[CF]?|[kMGm]?(?:Wh?|VA?|A|Hz|Pa|J|bar)|hPa|[kmµu]?g|[kcmµn]?m|ms|s|"
    r"ml|[lLhCFK]|min|in|ft|lbs?|mph|ppm|ppb|dBm?|rpm|bpm|[kKMGT]i?B|kr|zł|pcs|units)"
    r"(?:[²³]|/[a-zA-Z]{1,3}[²³]?)?"
)
GROUPING = r"[ \u00a0\u202f\u2009'\u2019]"
# Statistical offices and weather services mark estimated and provisional values.
FOOTNOTE = r"(?:[*#\u2020]+| [bcdefnpruz]{1,3}| ?[(\[][a-zA-Z][)\]])"
TOTAL = r"(?i)^\s*(?:(?:sub|grand )?totals?|sum|summe|gesamt|average|mean)\s*:?\s*$"
COMMENT = r"^\s*(?:#(?:\s|$|#\s|[^N#DVR\d]|\d+[^\d,;\t]|[NDVR][a-z])|//|%|```)"
_DIGITS = rf"(?:\d+(?:(?:[.,]|{GROUPING})\d+)*[.,]?|[.,]\d+)(?:[eEdD][-+]?\d+)?"
_SIGN = r"[-+\u2212\u2013]"
_NUMBER = re.compile(
    rf"(?![A-Z]{{3}}\d$)"  # EUR1 is a code
    rf"['<>]? ?\(?{_SIGN}?(?:{CURRENCY}\s?{_SIGN}?)?{_DIGITS}(?:[kKMB]|\s?{UNIT}|{FOOTNOTE})?[-)]?"
    r"|[-+]?(?i:inf|infinity)"
)
_is_gap = re.compile(GAP).match
_LONGEST = 80
_FULL_WIDTH = str.maketrans("\uff0e\uff0c\uff0d", ".,-")


def is_gap(cell: str) -> bool:
    return _is_gap(cell) is not None


def is_comment(cell: str) -> bool:
    return re.match(COMMENT, cell) is not None


def kind_of(cell: str) -> Kind:
    return "text" if len(cell) > _LONGEST else _kind_of(cell.strip())


@lru_cache(maxsize=4096)
def _kind_of(cell: str) -> Kind:
    if cell.lstrip("-").replace(".", "", 1).isdecimal():
        return "number"
    if is_gap(cell):
        return "gap"
    is_year_and_period = re.fullmatch(r"[12]\d{3}:\d\d?", cell)
    if re.fullmatch(CLOCK_ALONE, cell) and not is_year_and_period:
        return "clock"
    if date_format(respell(cell), "dmy"):
        return "date"
    return "number" if _NUMBER.fullmatch(cell.translate(_FULL_WIDTH)) else "text"


def kind_of_column(sample: list[str]) -> Kind:
    counts = Counter(map(kind_of, sample))
    del counts["gap"]
    if not counts:
        return "gap"
    dotted = all(re.fullmatch(r"[0-2]?\d\.[0-5]\d\.[0-5]\d", cell) for cell in sample)
    if dotted and any(".00." in cell for cell in sample):  # 18.00.00, which no date could be
        return "clock"
    return max(counts, key=lambda kind: (counts[kind], kind != "text"))
