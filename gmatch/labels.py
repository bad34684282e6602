"""Labels as dictionary keys: two keys are equal exactly when the labels compare equal."""

from collections.abc import Callable, Hashable, Iterable, Mapping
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


class Unhashable:
    """Wraps a value that can only be compared."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __hash__(self) -> int:
        return 0

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Unhashable):
            return False
        return self.value is other.value or bool(self.value == other.value)


#: Stands for every NaN, so that reading a value twice gives one key.
_NAN = (float, "nan")


def is_tensor(value: Any) -> bool:
    return hasattr(value, "tolist") and hasattr(value, "device")


def label_key(label: Any, wrap: Callable[[Any], Hashable] = Unhashable) -> Hashable:
    """A hashable stand-in for `label`. Arrays and tensors count as the lists they hold.

    `wrap` stands in for any other value that cannot be hashed.
    """
    if isinstance(label, str | int | float):
        return label if label == label else _NAN
    if isinstance(label, np.generic | np.ndarray) or is_tensor(label):
        plain = label.tolist()
        return label if isinstance(plain, np.generic) else label_key(plain, wrap)
    if isinstance(label, tuple | list):
        items = tuple(label_key(item, wrap) for item in label)
        return items if isinstance(label, tuple) else (list, *items)
    if isinstance(label, set):
        return frozenset(label)
    if isinstance(label, Mapping):
        return (dict, frozenset((key, label_key(value, wrap)) for key, value in label.items()))
    return label if isinstance(label, Hashable) else wrap(label)


def _equals_itself(key: Any) -> bool:
    if isinstance(key, tuple | frozenset):
        return key is not _NAN and all(map(_equals_itself, key))
    verdict = key == key
    return verdict is True or verdict is np.True_


def check_label(label: Hashable, element: str, attribute: Hashable) -> None:
    """Refuse NaN and its like, which would put a graph at a distance from itself."""
    if type(label) not in (str, int) and not _equals_itself(label):
        raise ValueError(
            f"the {element} label {attribute!r} holds NaN or the like somewhere, which equals "
            "nothing, not even itself. Leave the attribute out where a label is missing"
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
