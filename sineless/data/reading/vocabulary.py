"""What a column's name suggests."""

import re


def words(name: str) -> set[str]:
    """The words of a column's name: `StationID` and `station_id` both give station and id."""
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return {*re.findall(r"[^\W\d_]+", apart.casefold()), *re.findall(r"[^\W\d_]+", name.casefold())}


def plain(name: str) -> str:
    """A column's name in lower case, without a unit in brackets."""
    return re.sub(r"\s*[(\[].*", "", name).strip(" _#.,<>").casefold()


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


TIME_WORDS = _set(
    "time timestamp timepoint date datetime epoch unix unixtime elapsed zeit zeitstempel datum temps fecha "
    "tiempo tempo tijd yyyymmdd yyyymm yyyymmddhh"
)
# These name a time only if the column also runs one way: `T` is as often a temperature.
TIME_NAMES = _set(
    "t ts ds x s sec secs second seconds ms millis minute minutes hour hours day days week month "
    "year yr jahr step timestep sample frame tick period cycle mjd jd"
)
# Each with the most that it can be: an `HR` of 70 is a heart rate.
CALENDAR = {
    "year": 9999, "yr": 9999, "quarter": 4, "month": 12, "mnth": 12, "week": 53, "weekday": 7,
    "day": 366, "doy": 366, "hour": 24, "hr": 24, "minute": 60,
}  # fmt: skip
COUNTER_NAMES = _set("index idx i n no nr row rownames record instant sn") | {"", "unnamed: 0"}
ID_WORDS = _set(
    "id name series symbol ticker station stn sensor device meter site city country entity region "
    "subject patient item product store sku variable metric tag key channel location unit trial"
)
# A column of these that never changes describes its series.
FACT_WORDS = _set("code no num number serial elevation altitude decimals mult per version")
LABEL_NAMES = _set("label labels class target cluster category group species type class_label")
ATTRIBUTES = {
    name: attribute
    for attribute, names in (("lat", "lat latitude"), ("lon", "lon long lng longitude"))
    for name in names.split()
}


def suggests_id(name: str) -> bool:
    """`day_name` does not."""
    found = words(name)
    return bool(found & ID_WORDS) and not found & CALENDAR.keys()


def suggests_time(name: str) -> bool:
    return bool(words(name) & TIME_WORDS) or plain(name) in TIME_NAMES or plain(name) in CALENDAR


def are_numbered(names: list[str]) -> bool:
    """Like t1, t2, t3, or wavelengths."""
    stems = {re.sub(r"[-\d.]+", "0", name) for name in names}
    return len(stems) == 1 and any(map(str.isdigit, names[0]))
