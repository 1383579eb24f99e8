"""Options as people type them, in a form or on the command line: a dotted name and a text."""

from collections.abc import Mapping
from typing import Any

from pydantic_core import from_json


def nested_options(typed: Mapping[str, str]) -> dict[str, Any]:
    """`windows.length` and `96` give {"windows": {"length": 96}}."""
    options: dict[str, Any] = {}
    for name, text in typed.items():
        group, _, key = name.partition(".")
        try:
            value = from_json(text, allow_inf_nan=False)
        except ValueError:  # a word needs no quotes
            value = text
        earlier = options.get(group)
        options[group] = (
            (earlier if isinstance(earlier, dict) else {}) | {key: value} if key else value
        )
    if isinstance(options.get("algorithm"), dict):
        options["algorithm"].setdefault("name", "auto")
    return options
