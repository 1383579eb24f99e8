"""The templates, and how they write numbers and users' text."""

import re
from datetime import datetime

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from app.reports.palette import color_of

POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1 and not noun.endswith("series"))


def figure(value: float | None, digits: int = 3) -> str:
    if value is None or value != value:
        return "n/a"
    return f"{value:,.0f}" if 10**digits <= abs(value) < 1e12 else f"{value + 0:,.{digits}g}"


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def shorten(text: object, most: int = 60) -> str:
    whole = str(text)
    return whole if len(whole) <= most else f"{whole[: most - 1]}…"


def _moment(time: datetime) -> Markup:
    return Markup(
        f'<time datetime="{time.isoformat("T", "seconds")}">{time:%Y-%m-%d %H:%M} UTC</time>'
    )


def _with_code(text: str) -> Markup:
    """For the API's own descriptions, which put values in backticks."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))


templates = Environment(
    loader=PackageLoader("app.reports"),
    autoescape=True,
    undefined=StrictUndefined,
)
templates.filters.update(
    counted=counted,
    figure=figure,
    percent=percent,
    shorten=shorten,
    moment=_moment,
    with_code=_with_code,
    color=color_of,
)
templates.globals["policy"] = POLICY
