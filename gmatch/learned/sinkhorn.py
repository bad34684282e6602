"""Entropic assignment as a differentiable layer, on batches of Riesen-Bunke matrices."""

from gmatch.learned.plans.dense import Blocks, sinkhorn

__all__ = ["Blocks", "sinkhorn"]
