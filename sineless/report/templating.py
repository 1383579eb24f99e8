"""The templates, and the filters that they use."""

import re
from datetime import datetime

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from sineless.report.palette import color_of
from sineless.report.phrases import counted, figure, percent, shorten

POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'"


def _moment(time: datetime) -> Markup:
    return Markup(
        f'<time datetime="{time.isoformat("T", "seconds")}">{time:%Y-%m-%d %H:%M} UTC</time>'
    )


def _with_code(text: str) -> Markup:
    """For the API's own descriptions, which put values in backticks."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))


templates = Environment(
    loader=PackageLoader("sineless.report"),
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
