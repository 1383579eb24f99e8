"""The ways that dates are written, and the strptime format for each."""

import re

from sineless.data.reading.schemas import DateOrder

# English, German, French, Spanish, Italian, Portuguese and Dutch, from January on.
_MONTHS = (
    "jan january januar jän jänner janv janvier ene enero gen gennaio janeiro januari",
    "feb february februar fév févr février febrero febbraio fev fevereiro februari",
    "mar march mär märz mrz mars marzo março mrt maart",
    "apr april avr avril abr abril aprile",
    "may mai mayo mag maggio maio mei",
    "jun june juni juin junio giu giugno junho",
    "jul july juli juil juillet julio lug luglio julho",
    "aug august août aoû ago agosto augustus",
    "sep september sept septembre septiembre set settembre setembro",
    "oct october okt oktober octobre octubre ott ottobre out outubro",
    "nov november novembre noviembre novembro",
    "dec december dez dezember déc décembre dic diciembre dicembre dezembro",
)
MONTH_NUMBERS = {name: number for number, names in enumerate(_MONTHS, 1) for name in names.split()}
# Climate indices name a month by the two or three months that end or center on it.
SEASONS = {"djfmamjjasondj"[m - 1 : m + extra]: m for m in range(1, 13) for extra in (1, 2)}
_ENGLISH = {name for names in _MONTHS for name in names.split()[:2]} - {"mai"}
_WEEKDAY = r"(?i)\b(?:mon|tue|wed|thu|fri|sat|sun)(?:day|s|sday|nesday|rs|rsday|urday)?\b[.,]? *"

# Rewritings that bring rarer spellings to one that strptime knows. Polars applies them too.
_REWRITES = [
    (_WEEKDAY, ""),
    # A span of time is known by its start.
    (r"^(.{8,}?) (?:[-\u2013]|to) \S.{3,}\d.*$|^(\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d$", r"\1\2"),
    (r"(\d) \([^()]+\)$", r"\1"),
    (r"(\d),? (?:at|@) (\d)", r"\1 \2"),
    (r"^(\d+[-/.]\w+[-/.]\d+)[ T_](\d\d?)[-.](\d\d)[-.](\d\d)", r"\1 \2:\3:\4"),
    (r"^(\d+[-/.]\w+[-/.]\d+) (\d\d?)[.h](\d\d)$", r"\1 \2:\3"),
    (r"(:\d\d:\d\d):(\d{3})$", r"\1.\2"),
    (r"(?i)(\d)\s([ap])\.\s?m\.", r"\1 \2m"),
    (r"(:\d\d) [A-Z]{3,4} (\d{4})$", r"\1 \2"),
    (r"(\d \d\d?)[- ]?([AP]M)$", r"\1:00 \2"),
    (r"^X(\d{4}\.\d\d\.\d\d)$", r"\1"),
    (r"(\d)(?:st|nd|rd|th)\b", r"\1"),
    (r"(:\d\d),(\d)", r"\1.\2"),
    (r" ?(?:UTC|GMT)$", "Z"),
    (r" ?(?:UTC|GMT)([-+]\d)", r"\1"),
    (r"(:\d\d(?:\.\d+)?(?: ?[AP]M)?) [A-Z]{2,3}T$", r"\1"),
    (r"[\u00a0\u202f]", " "),
    (r"^(\d{4}) ?[Mm年년] ?(\d\d?)[月월]?$", r"\1-\2"),
    (r"^(\d{4})_(\d\d)_(\d\d)\b", r"\1-\2-\3"),
    (r"^[^\W\d]+[.,]? (\d+[-/.]\d+[-/.]\d)", r"\1"),  # a weekday in any language
    (r"(:\d\d) (?:Uhr|h|hrs|[A-Z][a-z]+/[\w/]+)$", r"\1"),
    (r"^(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]", r"\1-\2-\3"),
    (r"^(\d{4}-\d\d-\d\d[T ]\d\d)$", r"\1:00"),
    (r"^(\d{4})(\d\d)(\d\d)[T _:](\d\d):?(\d\d)", r"\1-\2-\3 \4:\5"),
    (r"( \d\d:\d\d)(\d\d)(Z?)$", r"\1:\2\3"),
    (r"^(Q[1-4])[-/ ]?(\d{4})$", r"\2\1"),
]
# Each of these fits one quarter or one month.
_BY_PERIOD = [
    *((rf"(?i)^(\d{{4}})[-/: ]?Q{q}$", rf"\1-{3 * q - 2:02}") for q in range(1, 5)),
    *(
        (rf"(?i)\b(?:{'|'.join(n for n in names.split() if n not in _ENGLISH)})\b\.?", names[:3])
        for names in _MONTHS
    ),
]
_COMPILED = [(re.compile(pattern), replacement) for pattern, replacement in _REWRITES + _BY_PERIOD]

# Spreadsheets and databases put a time of day on their day 0.
CLOCK_ALONE = (
    r"(?:1899-12-3[01] )?"
    r"(\d+):(\d\d?)(?::(\d\d?))?([.,]\d+)?\s?([aApP][mM])?(?: ?[-\u2013] ?\d\d?:[\d:]+)?"
)
_CLOCK = re.compile(
    r"(T?)\d\d?:\d\d?(:\d\d?(?:\.(\d+))?)?( ?[ap]m)?( ?(?:Z|[-+]\d\d(?::?\d\d)?))?(?!\w)", re.I
)
_TOKEN = re.compile(r"\d+|[^\W\d_]+")


def respell(cell: str) -> str:
    for pattern, replacement in _COMPILED:
        cell = pattern.sub(replacement, cell)
    return cell


def rewrites_for(cell: str) -> list[tuple[str, str]]:
    """Those that the cells of its column need. Each takes a pass over the whole column."""
    if respell(cell) == cell:
        return []
    needed = []
    for pattern, replacement in _COMPILED:
        if pattern.search(cell) or (pattern.pattern, replacement) in _BY_PERIOD:
            needed.append((pattern.pattern, replacement))
        cell = pattern.sub(replacement, cell)
    return needed


def date_format(cell: str, order: DateOrder) -> str | None:
    """The format that fits a cell, or None if it is no date. `order` settles 01/02/03."""
    if not cell.isprintable() or "%" in cell or "@" in cell:
        return None
    if re.fullmatch(r"\d{4}-?W\d\d", cell):
        return re.sub(r"\d{4}(-?)W\d\d", r"%G\1W%V", cell)
    clock = _CLOCK.search(cell)
    date = cell if clock is None else f"{cell[: clock.start()]}@{cell[clock.end() :]}"
    codes = _date_codes(date, order)
    if codes is None or not re.fullmatch(r"[-/., @]*", _TOKEN.sub("", date)):
        return None
    date = _TOKEN.sub(lambda _token: codes.pop(0), date)
    return date if clock is None else date.replace("@", _clock_format(clock))


def _shape(token: str) -> str:
    """Y for four digits, n for one or two, b for a month's name."""
    if token.isascii() and token.isdigit():
        return {1: "n", 2: "n", 4: "Y"}.get(len(token), "?")
    return "b" if token.lower() in _ENGLISH else "?"


def _date_codes(date: str, order: DateOrder) -> list[str] | None:
    tokens = _TOKEN.findall(date)
    shape = "".join(map(_shape, tokens))
    if "b" not in shape:
        marks = r"\d+[-/]\d+" if len(shape) == 2 else r"@? ?\d+([-/.]) ?\d+\1 ?\d+[-.,_ ]*@?"
        if not re.fullmatch(marks, date) or (shape == "nnn" and len(tokens[2]) < 2):
            return None
    day_and_month = "md" if order == "mdy" else "dm"
    fields = {
        "Ynn": "Ymd", "nnY": f"{day_and_month}Y", "nnn": order, "Yn": "Ym", "nY": "mY",
        "nbY": "dbY", "bnY": "bdY", "Ybn": "Ybd", "nbn": "dby", "bnn": "bdy",
        "bY": "bY", "Yb": "Yb", "bn": "by",
    }.get(shape)  # fmt: skip
    if fields is None:
        return None
    return [
        "%B" if field == "b" and len(token) > 3 else f"%{field}"
        for field, token in zip(fields, tokens, strict=True)
    ]


def _clock_format(clock: re.Match[str]) -> str:
    tee, seconds, fraction, half, zone = clock.groups()
    text = tee + ("%I:%M" if half else "%H:%M") + (":%S" if seconds else "")
    if fraction:  # a fixed number of digits is read several times faster
        text += f"%.{len(fraction)}f" if len(fraction) in (3, 6, 9) else "%.f"
    if half:
        text += half[:-2] + "%p"
    if zone:
        text += zone if zone.endswith("Z") else " " * zone.startswith(" ") + "%#z"
    return text
