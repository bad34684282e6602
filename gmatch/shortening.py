"""Users' values as short text on one line: an embedding would fill the screen."""

import reprlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from gmatch.labels import is_tensor

_MOST_LISTED = 8


class _Shortener(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel, self.maxstring, self.maxother = 2, 60, 60
        self.maxlist = self.maxtuple = self.maxset = self.maxfrozenset = self.maxdict = 4

    def repr1(self, value: Any, level: int) -> str:
        if isinstance(value, np.ndarray | np.generic) or is_tensor(value):
            if np.prod(value.shape) > self.maxlist:
                return f"<{' x '.join(map(str, value.shape))} values>"
            value = value.tolist()
        if isinstance(value, list | tuple) and len(value) > 2 * self.maxlist:
            return f"<{len(value)} values>"
        return super().repr1(value, level).replace("\n", " ")


shortened = _Shortener().repr


def first_few(texts: Iterable[str]) -> str:
    listed = list(texts)
    shown, more = ", ".join(listed[:_MOST_LISTED]), len(listed) - _MOST_LISTED
    return f"{shown} and {more:,} more" if more > 0 else shown
