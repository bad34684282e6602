"""Nodes, or edges, that the costs cannot tell apart share a kind, and are priced once."""

import math
from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, repeat
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from gmatch.arrays import FloatMatrix, Floats, Ints, number_rows
from gmatch.costs import Attributes, Costs, Distance
from gmatch.labels import MISSING, check_label, label_key
from gmatch.snapshots import Snapshot

#: The label and the key of kind 0, which no element has.
_BLANK = (None, MISSING)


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


@dataclass(slots=True, eq=False)
class Kinds:
    """All that the costs can see of each kind. Kind 0 is "nothing"."""

    pricing: Pricing
    #: The distinct labels, after a blank for kind 0, and each kind's position among them.
    labels: list[Hashable]
    label: Ints
    #: A row for each kind, by the attribute names that a `Distance` reads.
    vectors: dict[tuple[Hashable, ...], FloatMatrix]
    #: For cost functions: the attributes of each kind's first element, and those as a key.
    examples: list[Attributes]
    keys: list[Hashable]
    #: By kind, under "del" or "ins", once they have been needed.
    removal_costs: dict[str, Floats] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.label)

    def detached(self) -> "Kinds":
        """A copy that no later change to the graphs can reach."""
        labels, examples = Snapshot((self.labels, self.examples)).value()
        return replace(self, labels=labels, examples=examples, keys=list(map(_key, examples)))


class _LabelNumbers(dict[Any, int]):
    """Numbers labels from 1, in one lookup for each that has been met before."""

    def __init__(self, pricing: Pricing) -> None:
        self._pricing, self.keys_in_order = pricing, Numbering({_BLANK: 0})

    def __missing__(self, label: Hashable) -> int:
        number = self[label] = self.number(label)
        return number

    def number(self, label: Any) -> int:
        if type(label) not in (str, int):
            label = label_key(label)
            check_label(label, self._pricing.element, self._pricing.label)
        return self.keys_in_order[label]


def classify(pricing: Pricing, elements: list[Attributes]) -> tuple[Kinds, Ints]:
    """The kinds among these nodes or edges, and the kind of each."""
    labels, label = _number_labels(pricing, elements)
    if pricing.is_constant:
        return Kinds(pricing, labels, np.arange(len(labels)), {}, [], []), label
    names = dict.fromkeys(cost.attributes for cost in pricing.costs if isinstance(cost, Distance))
    vectors = {each: _read_vectors(pricing.element, elements, each) for each in names}
    examples: list[Attributes] = []
    keys = Numbering()
    if any(map(callable, pricing.costs)):
        keys[_BLANK] = 0
        # An undirected edge is met from both ends.
        number = {
            at: keys[_key(each)]
            for at, each in dict(zip(map(id, elements), elements, strict=True)).items()
        }
        kind = np.fromiter(map(number.__getitem__, map(id, elements)), np.int64, len(elements))
        firsts = np.unique(kind, return_index=True)[1]
        examples = [{}, *map(elements.__getitem__, firsts.tolist())]
    else:
        firsts, kind = number_rows(np.column_stack([label, *vectors.values()]))
        kind += 1
    vectors = {each: np.insert(rows[firsts], 0, 0, axis=0) for each, rows in vectors.items()}
    return Kinds(pricing, labels, np.append(0, label[firsts]), vectors, examples, list(keys)), kind


def _number_labels(pricing: Pricing, elements: list[Attributes]) -> tuple[list[Hashable], Ints]:
    if pricing.label is None:
        return [_BLANK, MISSING][: 1 + bool(elements)], np.ones(len(elements), np.int64)
    numbers = _LabelNumbers(pricing)
    try:
        labels = map(dict.get, elements, repeat(pricing.label), repeat(MISSING))  # type: ignore[arg-type]
        found = np.fromiter(map(numbers.__getitem__, labels), np.int64, len(elements))
    except TypeError:  # An unhashable label, or a graph class with mappings of its own.
        found = np.array(
            [numbers.number(e.get(pricing.label, MISSING)) for e in elements], np.int64
        )
    return list(numbers.keys_in_order), found


def _key(attributes: Attributes) -> Hashable:
    return frozenset((name, type(v), label_key(v, _identity)) for name, v in attributes.items())


def _read_vectors(
    element: str, elements: list[Attributes], names: tuple[Hashable, ...]
) -> FloatMatrix:
    if not elements:
        return np.empty((0, 0))
    with suppress(KeyError, ValueError):  # All at once, as is usual.
        columns = [np.array(list(map(itemgetter(name), elements))) for name in names]
        if all(column.dtype.kind in "biuf" and np.isfinite(column).all() for column in columns):
            return np.hstack([column.reshape(len(elements), -1) for column in columns], dtype=float)
    rows = [
        list(chain(*(_read_numbers(element, each, name) for name in names))) for each in elements
    ]
    check_lengths(names, map(len, rows))
    return np.array(rows)


def check_lengths(names: tuple[Hashable, ...], lengths: Iterable[int]) -> None:
    if len(found := sorted(set(lengths))) > 1:
        raise ValueError(
            f"a Distance needs vectors of one length, but {names} holds "
            f"{found[0]} numbers in one place and {found[-1]} in another"
        )


def _read_numbers(element: str, attributes: Attributes, name: Hashable) -> list[float]:
    if name not in attributes:
        found = ", ".join(sorted(map(repr, attributes))) or "none"
        raise ValueError(
            f"a Distance needs the attribute {name!r} on every {element}, "
            f"but one lacks it. Its attributes: {found}"
        )
    numbers = _as_numbers(attributes[name])
    if numbers is None or not all(map(math.isfinite, numbers)):
        raise ValueError(
            f"a Distance needs finite numbers, but the {element} "
            f"attribute {name!r} is {attributes[name]!r}"
        )
    return numbers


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
