"""Numbers and users' text, as sentences and labels show them."""

import numpy as np


def plural(noun: str) -> str:
    return noun if noun.endswith("series") else noun + ("es" if noun.endswith("ch") else "s")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else plural(noun)}"


def figure(value: float | None, digits: int = 3) -> str:
    if value is None or value != value:
        return "n/a"
    return f"{value:,.0f}" if 10**digits <= abs(value) < 1e12 else f"{value + 0:,.{digits}g}"


def rough(value: float, detail: float = 0) -> str:
    """To two digits, or as many as show a difference of `detail`."""
    digits = np.ceil(np.log10(abs(value) / detail)) + 1 if value and detail else 0
    digits = int(np.clip(digits, 2, 12))
    return figure(float(f"{value:.{digits}g}"), max(digits, 3))


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def listed(items: list[str], most: int = 6) -> str:
    *first, last = (
        items if len(items) <= most else [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    )
    return f"{', '.join(first)} and {last}" if first else last


def from_to(low: str, high: str) -> str:
    """A unit that both have is said once."""
    number, _, unit = low.partition(" ")
    return low if low == high else f"{number if unit == high.partition(' ')[2] else low} to {high}"


def shorten(text: object, most: int = 60) -> str:
    whole = str(text)
    return whole if len(whole) <= most else f"{whole[: most - 1]}…"
