"""Numbers and users' text, as sentences and labels show them."""


def plural(noun: str) -> str:
    return noun if noun.endswith("series") else f"{noun}s"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else plural(noun)}"


def figure(value: float | None, digits: int = 3) -> str:
    if value is None or value != value:
        return "n/a"
    return f"{value:,.0f}" if 10**digits <= abs(value) < 1e12 else f"{value + 0:,.{digits}g}"


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def shorten(text: object, most: int = 60) -> str:
    whole = str(text)
    return whole if len(whole) <= most else f"{whole[: most - 1]}…"
