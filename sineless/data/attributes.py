"""What is known of each series beside its values, as columns for a table of members."""

from collections.abc import Collection
from typing import Any

from sineless.data.dataset import Dataset, Scalar

type Column = tuple[list[Scalar], Any]  # with str, int or float


def typed_attributes(dataset: Dataset) -> dict[str, Column]:
    """A table's column has one type, so numbers among texts become text."""
    return {name: _typed(cells) for name, cells in dataset.attributes.items()}


def _typed(cells: list[Scalar]) -> Column:
    kinds = set(map(type, cells)) - {type(None)}
    is_huge = any(isinstance(cell, int) and abs(cell) >= 2**63 for cell in cells)
    kind = str if str in kinds or is_huge else int if kinds == {int} else float
    return cells if kinds == {kind} else [None if one is None else kind(one) for one in cells], kind


def beside[T](attributes: dict[str, T], taken: Collection[str]) -> dict[str, T]:
    """Under names that the members' own columns do not have."""
    named: dict[str, T] = {}
    for name, column in attributes.items():
        own = name
        while own in taken or own in named or (own != name and own in attributes):
            own = f"attribute_{own}"
        named[own] = column
    return named
