"""Options as people type them, in a form or on the command line: a dotted name and a text."""

from collections.abc import Mapping
from typing import Any

from pydantic_core import from_json


def nested_options(typed: Mapping[str, str]) -> dict[str, Any]:
    """`windows.length` and `96` give {"windows": {"length": 96}}."""
    options: dict[str, Any] = {}
    for name, text in typed.items():
        group, _, key = name.partition(".")
        value = {key: _value(text)} if key else _value(text)
        if group in ("algorithm", "distance") and isinstance(value, str):
            value = {"name": value}
        are_both_groups = isinstance(value, dict) and isinstance(options.get(group), dict)
        options[group] = options[group] | value if are_both_groups else value
    if isinstance(options.get("algorithm"), dict):
        options["algorithm"].setdefault("name", "auto")
    return options


def _value(text: str) -> Any:
    """As in JSON, but a word needs no quotes and a number may begin with zeros."""
    try:
        return int(text) if text.isdecimal() else from_json(text, allow_inf_nan=False)
    except ValueError:
        return text
