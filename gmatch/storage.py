"""Ids, attributes and costs as JSON, so that what is stored is data and never code.

A value of JSON's own types stands as itself. Any other is an object with one key, its type.
"""

import math
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from gmatch.costs import OPERATIONS, Costs, Distance, uses_functions
from gmatch.labels import MISSING

_NUMPY_KINDS = "biufU"


def encode_value(value: Any) -> Any:
    """`value` in JSON's types. Raises TypeError for what would not come back as it went in."""
    kind = type(value)
    if value is None or kind in (bool, int, str):
        return value
    if kind is float:
        return value if math.isfinite(value) else {"float": repr(value)}
    if kind is list:
        return [encode_value(item) for item in value]
    if kind is tuple:
        return {"tuple": [encode_value(item) for item in value]}
    if kind is dict:
        return {"dict": [[encode_value(key), encode_value(item)] for key, item in value.items()]}
    if value is MISSING:
        return {"missing": None}
    if (kind is np.ndarray or isinstance(value, np.generic)) and value.dtype.kind in _NUMPY_KINDS:
        items = encode_value(value.ravel().tolist())
        shape = list(value.shape) if kind is np.ndarray else None
        return {"numpy": [value.dtype.str, shape, items]}
    raise TypeError(
        f"cannot store {value!r}, a {kind.__name__}: only None, booleans, numbers, strings, "
        "lists, tuples, dicts and NumPy values can be stored"
    )


def decode_value(stored: Any) -> Any:
    """The inverse of `encode_value`."""
    if isinstance(stored, list):
        return [decode_value(item) for item in stored]
    if not isinstance(stored, dict):
        return stored
    match stored:
        case {"float": text}:
            return float(text)
        case {"tuple": items}:
            return tuple(decode_value(items))
        case {"dict": items}:
            return dict(decode_value(items))
        case {"missing": None}:
            return MISSING
        case {"numpy": [dtype, shape, items]} if np.dtype(dtype).kind in _NUMPY_KINDS:
            array = np.array(decode_value(items), dtype)
            return array[0] if shape is None else array.reshape(shape)
    raise ValueError(f"not a stored value: {stored!r}")


@dataclass(frozen=True)
class AbsentFunction:
    """Stands where stored costs had a function."""

    name: str

    def __call__(self, *_attributes: Any) -> NoReturn:
        raise ValueError(
            f"the costs {self.name!r} use functions, which are never stored. "
            f"Pass them again as costs=gmatch.Costs(..., name={self.name!r})"
        )


def encode_costs(costs: Costs) -> dict[str, Any]:
    if uses_functions(costs) and costs.name is None:
        raise ValueError(
            "costs that use functions are stored by name, and these have none. "
            'Give them one: gmatch.Costs(..., name="my-costs")'
        )
    stored: dict[str, Any] = {"name": costs.name}
    for operation in OPERATIONS:
        cost = getattr(costs, operation)
        if isinstance(cost, Distance):
            fields = [list(cost.attributes), cost.metric, cost.scale, cost.mismatch]
            stored[operation] = {"distance": encode_value(fields)}
        else:
            stored[operation] = "function" if callable(cost) else encode_value(cost)
    return stored


def decode_costs(stored: dict[str, Any]) -> Costs:
    """The inverse of `encode_costs`. A function comes back as one that asks to be passed again."""
    costs: list[Any] = []
    for operation in OPERATIONS:
        match stored[operation]:
            case "function":
                costs.append(AbsentFunction(stored["name"]))
            case {"distance": fields}:
                attributes, metric, scale, mismatch = decode_value(fields)
                costs.append(Distance(*attributes, metric=metric, scale=scale, mismatch=mismatch))
            case number:
                costs.append(decode_value(number))
    node_sub, node_del, node_ins, edge_sub, edge_del, edge_ins = costs
    return Costs(node_sub, node_del, node_ins, edge_sub, edge_del, edge_ins, name=stored["name"])
