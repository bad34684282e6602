"""Nodes, or edges, that the costs cannot tell apart share a kind, and are priced once."""

import math
from collections.abc import Callable, Hashable, Sequence
from itertools import chain, repeat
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
        if type(label).__hash__ is None or callable(label):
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


_NOTHING = Kind(MISSING, {}, {})


class Kinds:
    """Sorts nodes or edges into kinds. Kind 0 is "nothing"."""

    def __init__(self, pricing: Pricing) -> None:
        self.pricing = pricing
        self.kinds = [_NOTHING]
        self._number_of: dict[Hashable, int] = {}
        # An edge is met from both ends, and again in the edits. Holding it keeps its id in use.
        self._met: dict[int, tuple[int, Attributes]] = {}
        self.by_label_alone = pricing.is_constant
        costs = () if self.by_label_alone else pricing.costs
        self._vector_names = [cost.attributes for cost in costs if isinstance(cost, Distance)]
        self._reads_everything = any(map(callable, costs))

    def key(self, attributes: Attributes) -> Hashable:
        """All that the costs can see of an element."""
        label = self._label(attributes)
        if self.by_label_alone:
            return label
        if self._reads_everything:
            items = attributes.items()
            return frozenset((name, type(v), label_key(v, _identity)) for name, v in items)
        return (label, *(self._vector(attributes, names) for names in self._vector_names))

    def _label(self, attributes: Attributes) -> Hashable:
        name = self.pricing.label
        return MISSING if name is None else label_key(attributes.get(name, MISSING))

    def number(self, attributes: Attributes) -> int:
        """The element's kind, which is added if it is new."""
        if (met := self._met.get(id(attributes))) is not None:
            return met[0]
        key: Any = self.key(attributes)
        if key not in self._number_of:
            vectors = {names: self._vector(attributes, names) for names in self._vector_names}
            self.add(key, Kind(self._label(attributes), vectors, attributes))
        if not self.by_label_alone:
            self._met[id(attributes)] = self._number_of[key], attributes
        return self._number_of[key]

    def add(self, key: Hashable, kind: Kind) -> int:
        number = self._number_of.setdefault(key, len(self.kinds))
        if number == len(self.kinds):
            check_label(kind.label, self.pricing.element, self.pricing.label)
            self.kinds.append(kind)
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


def _identity(value: Any) -> Hashable:
    """A function may never read this value, so it is not even compared."""
    return id, id(value)


def _as_numbers(value: Any) -> list[float] | None:
    if isinstance(value, int | float):
        return [float(value)]
    try:
        array = np.asarray(value)
    except ValueError:  # Ragged.
        return None
    return array.astype(float).ravel().tolist() if array.dtype.kind in "biuf" else None


class Classifier(dict[Any, int]):
    """Gives many elements their class, which `class_of` makes from the kind.

    Where only the label counts, that takes one lookup an element, in this dict.
    """

    def __init__(self, kinds: Kinds, class_of: Callable[[int], int]) -> None:
        self._kinds, self._class_of = kinds, class_of

    def __missing__(self, label: Hashable) -> int:
        key = label if type(label) in (str, int) else label_key(label)
        number = self[label] = self._class_of(self._kinds.add(key, Kind(key, {}, {})))
        return number

    def classes(self, groups: Sequence[Any]) -> list[int]:
        """The classes of the elements whose attributes are the groups' values."""
        name = self._kinds.pricing.label
        if name is None:
            name = MISSING  # Unlike None, no attribute has this name.
        if self._kinds.by_label_alone:
            try:
                elements = chain.from_iterable(map(dict.values, groups))
                labels = map(dict.get, elements, repeat(name), repeat(MISSING))
                return list(map(self.__getitem__, labels))
            except TypeError:  # An unhashable label, or a graph class with mappings of its own.
                pass
        number = self._kinds.number
        return [self._class_of(number(each)) for group in groups for each in group.values()]
