"""Nodes, or edges, that the costs cannot tell apart share a kind, and are priced once."""

import math
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np

from gmatch.costs import Attributes, Costs, Distance
from gmatch.labels import MISSING, check_label, label_key


class Numbering(dict[Any, int]):
    """Gives each new key the next number."""

    def __missing__(self, key: Hashable) -> int:
        number = self[key] = len(self)
        return number


class Pricing(NamedTuple):
    """The label and the three costs of one element: "node" or "edge"."""

    element: str
    label: Hashable
    substitute: Any
    delete: Any
    insert: Any

    @classmethod
    def of(cls, costs: Costs, element: str, label: Hashable) -> "Pricing":
        if not isinstance(label, Hashable) or callable(label):
            raise TypeError(f"{element}_label must be the name of one attribute, not {label!r}")
        if element == "node":
            return cls(element, label, costs.node_sub, costs.node_del, costs.node_ins)
        return cls(element, label, costs.edge_sub, costs.edge_del, costs.edge_ins)

    @property
    def costs(self) -> tuple[Any, Any, Any]:
        return self.substitute, self.delete, self.insert

    @property
    def is_constant(self) -> bool:
        return type(self.substitute) is type(self.delete) is type(self.insert) is float


class Kind(NamedTuple):
    label: Hashable
    #: The numbers that each `Distance` reads, by its attribute names.
    vectors: dict[tuple[Hashable, ...], tuple[float, ...]]
    #: The attributes of the first element of this kind, for cost functions.
    example: Attributes


class Kinds:
    """Sorts nodes or edges into kinds. Kind 0 is "nothing"."""

    def __init__(self, pricing: Pricing) -> None:
        self.pricing = pricing
        self.kinds = [Kind(MISSING, {}, {})]
        self._number_of: dict[Hashable, int] = {}
        self._by_label_alone = pricing.is_constant
        self._vector_names = [c.attributes for c in pricing.costs if isinstance(c, Distance)]
        self._reads_everything = any(map(callable, pricing.costs))

    def numbers(self, elements: Iterable[Attributes]) -> list[int]:
        """The kind of each element."""
        if not self._by_label_alone:
            return list(map(self.number, elements))
        name, known = self.pricing.label, self._number_of.get
        elements = list(elements)
        if name is None:
            return [self.number({})] * len(elements) if elements else []
        try:
            return [known(each.get(name, MISSING)) or self.number(each) for each in elements]
        except TypeError:  # An unhashable label.
            return list(map(self.number, elements))

    def key(self, attributes: Attributes) -> Hashable:
        """All that the costs can see of an element."""
        label = self._label(attributes)
        if self._by_label_alone:
            return label
        if self._reads_everything:
            return frozenset((name, type(v), label_key(v)) for name, v in attributes.items())
        return (label, *(self._vector(attributes, names) for names in self._vector_names))

    def _label(self, attributes: Attributes) -> Hashable:
        name = self.pricing.label
        return MISSING if name is None else label_key(attributes.get(name, MISSING))

    def number(self, attributes: Attributes) -> int:
        number = self._number_of.setdefault(self.key(attributes), len(self.kinds))
        if number == len(self.kinds):
            label = self._label(attributes)
            check_label(label, self.pricing.element, self.pricing.label)
            vectors = {names: self._vector(attributes, names) for names in self._vector_names}
            self.kinds.append(Kind(label, vectors, attributes))
        return number

    def _vector(self, attributes: Attributes, names: tuple[Hashable, ...]) -> tuple[float, ...]:
        vector: list[float] = []
        for name in names:
            if name not in attributes:
                found = ", ".join(sorted(map(repr, attributes))) or "none"
                raise ValueError(
                    f"a Distance needs the attribute {name!r} on every {self.pricing.element}, "
                    f"but one lacks it. Its attributes: {found}"
                )
            numbers = _as_numbers(attributes[name])
            if numbers is None or not all(map(math.isfinite, numbers)):
                raise ValueError(
                    f"a Distance needs finite numbers, but the {self.pricing.element} "
                    f"attribute {name!r} is {attributes[name]!r}"
                )
            vector += numbers
        return tuple(vector)


def _as_numbers(value: Any) -> list[float] | None:
    if isinstance(value, int | float):
        return [float(value)]
    try:
        array = np.asarray(value)
    except ValueError:  # Ragged.
        return None
    return array.astype(float).ravel().tolist() if array.dtype.kind in "biuf" else None


class Memo(dict[Any, int]):
    """Remembers a function's answers, at the speed of a dict."""

    def __init__(self, function: Callable[[Any], int]) -> None:
        self._function = function

    def __missing__(self, key: Hashable) -> int:
        answer = self[key] = self._function(key)
        return answer
