"""Noise that depends on a key and a node pair alone, so that no batch or thread changes it."""

from __future__ import annotations

from functools import cache

import torch
from torch import Tensor

_SIZE = 1 << 16
# Odd, so that different keys and rows begin at different places.
_KEY_STRIDE, _ROW_STRIDE = 40_503, 1_021


@cache
def _table(device: torch.device) -> Tensor:
    with torch.inference_mode(False):
        generator = torch.Generator().manual_seed(0)
        return torch.randn(_SIZE, generator=generator, dtype=torch.float32).to(device)


def keyed_noise(keys: Tensor, rows: int, columns: int) -> Tensor:
    """[keys, rows, columns] of standard normal noise."""
    row, column = (torch.arange(count, device=keys.device) for count in (rows, columns))
    places = keys[:, None, None] * _KEY_STRIDE + row[:, None] * _ROW_STRIDE + column
    return _table(keys.device)[places % _SIZE]
