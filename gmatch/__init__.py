"""Graph edit distance and graph matching for NetworkX graphs."""

from gmatch import generate
from gmatch.compare import cost_matrix, ged, match
from gmatch.costs import Costs, Distance
from gmatch.edits import Edit
from gmatch.matrices import pairwise
from gmatch.pairs.labelling import label_pairs
from gmatch.pairs.pairset import PairSet
from gmatch.pairs.splits import split_graphs
from gmatch.result import Match
from gmatch.search.index import Index, Neighbors
from gmatch.solving.solver import InexactWarning
from gmatch.version import __version__

__all__ = [
    "Costs",
    "Distance",
    "Edit",
    "Index",
    "InexactWarning",
    "Match",
    "Neighbors",
    "PairSet",
    "__version__",
    "cost_matrix",
    "ged",
    "generate",
    "label_pairs",
    "match",
    "pairwise",
    "split_graphs",
]


def __getattr__(name: str) -> object:
    """Import `gmatch.learned`, and torch with it, only when it is first used."""
    if name == "learned":
        import importlib

        return importlib.import_module("gmatch.learned")
    raise AttributeError(f"module 'gmatch' has no attribute {name!r}")
