"""Graphs and labelled pairs as torch's tensors. It needs the extra "learned"."""

import warnings

from gmatch.support.extras import require

# In a notebook without widgets, PyTorch Geometric warns of a progress bar that we never show.
# This filter stays: `catch_warnings` would also undo those that torch sets as it is imported.
warnings.filterwarnings("ignore", "IProgress not found")
for _module in ("torch", "torch_geometric"):
    require(_module, "learned")
