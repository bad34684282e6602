"""Labels as dictionary keys: two keys are equal exactly when the labels compare equal."""

from collections.abc import Hashable, Iterable, Mapping
from enum import Enum
from typing import Any

import numpy as np


class _Missing(Enum):
    MISSING = "missing"

    # Enum's own hash runs in Python, and this one is looked up for every unlabelled node.
    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return "<missing>"


#: The label of a node or edge that lacks the attribute. It equals only itself.
MISSING = _Missing.MISSING


class _Unhashable:
    """Wraps a value that can only be compared."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __hash__(self) -> int:
        return 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Unhashable) and bool(self.value == other.value)


def label_key(label: Any) -> Hashable:
    """A hashable stand-in for `label`. Arrays and tensors count as the lists they hold."""
    if isinstance(label, str | int | float):
        return label
    if isinstance(label, np.ndarray) or (hasattr(label, "tolist") and hasattr(label, "device")):
        return label_key(label.tolist())
    if isinstance(label, tuple):
        return tuple(map(label_key, label))
    if isinstance(label, list):
        return (list, *map(label_key, label))
    if isinstance(label, set):
        return frozenset(label)
    if isinstance(label, Mapping):
        return (dict, frozenset((key, label_key(value)) for key, value in label.items()))
    return label if isinstance(label, Hashable) else _Unhashable(label)


def check_label(label: Hashable, element: str, attribute: Hashable) -> None:
    """Refuse NaN and its like, which would put a graph at a distance from itself."""
    equals_itself: object = label == label
    if equals_itself is not True and equals_itself is not np.True_:
        raise ValueError(
            f"the {element} label {attribute!r} is {label!r} somewhere, which equals nothing, "
            "not even itself. Leave the attribute out where a label is missing"
        )


def check_attribute_exists(
    attribute: Hashable, element: str, all_attributes: Iterable[Mapping[Any, Any]]
) -> None:
    """Refuse a name that no node (or edge) has, unless there are none."""
    found: dict[Any, Any] = {}
    any_seen = False
    for attributes in all_attributes:
        if attribute in attributes:
            return
        found.update(attributes)
        any_seen = True
    if any_seen:
        names = ", ".join(sorted(map(repr, found))) or "none"
        raise ValueError(f"no {element} has the attribute {attribute!r}. Attributes found: {names}")
