"""Numba's types for the annotations of steps and records."""

from functools import cache
from typing import Any, get_args, get_origin

import numba
import numpy as np
from numba import types
from numba.extending import models, register_model

from gmatch.classical.jit.declarations import annotations, array_form

_PLAIN = {int: types.int64, float: types.float64, bool: types.boolean, type(None): types.none}


class RecordType(types.Type):
    def __init__(self, cls: type) -> None:
        self.cls = cls
        super().__init__(f"{cls.__module__}.{cls.__name__}")

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        return self.cls.__name__, ()


@register_model(RecordType)
class _RecordModel(models.StructModel):
    def __init__(self, manager: Any, kind: RecordType) -> None:
        members = [("meminfo", types.MemInfoPointer(types.voidptr)), ("data", types.voidptr)]
        super().__init__(manager, kind, members)


def numba_type(annotation: Any) -> Any:
    if form := array_form(annotation):
        return types.Array(numba.from_dtype(form[0]), form[1], "C")
    if get_origin(annotation) is tuple:
        return types.Tuple([numba_type(each) for each in get_args(annotation)])
    if get_origin(annotation) is list:
        return types.List(numba_type(get_args(annotation)[0]))
    if annotation in _PLAIN:
        return _PLAIN[annotation]
    if issubclass(annotation, np.generic):
        return numba.from_dtype(np.dtype(annotation))
    return RecordType(annotation)


@cache
def field_types(cls: type) -> dict[str, Any]:
    return {name: numba_type(each) for name, each in annotations(cls).items()}


@cache
def signature_of(function: Any) -> Any:
    *parameters, result = map(numba_type, annotations(function).values())
    return result(*parameters)
