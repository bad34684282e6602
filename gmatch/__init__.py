"""Graph edit distance and graph matching for NetworkX graphs.

Attributes:
    ID: As a `node_label`, or in a list of them, it makes each node's id its label.
    __version__: The release, as text.
"""

from gmatch import generate, presets
from gmatch.compare import cost_matrix, ged, match
from gmatch.consensus.median import median
from gmatch.costs import Costs, Distance
from gmatch.edits import Edit
from gmatch.formats.convert import to_networkx
from gmatch.formats.reading import read_graphs, write_graphs
from gmatch.formats.source import GraphFileError
from gmatch.label_costs import BulkCost, CostTable
from gmatch.labels import ID
from gmatch.matrices import pairwise
from gmatch.meaning.scoring import CorpusSmatch, Smatch, smatch, smatch_corpus
from gmatch.node_maps import best_matches, match_from
from gmatch.pair_lists import match_pairs, paired
from gmatch.pairs.labelling import label_pairs
from gmatch.pairs.pairset import PairSet
from gmatch.pairs.splits import split_graphs
from gmatch.result import Match
from gmatch.search.index import Index
from gmatch.search.neighbors import NeighborPairs, Neighbors
from gmatch.solving.solver import InexactWarning
from gmatch.subgraphs import CommonSubgraph, common_subgraph
from gmatch.version import __version__

__all__ = [
    "ID",
    "BulkCost",
    "CommonSubgraph",
    "CorpusSmatch",
    "CostTable",
    "Costs",
    "Distance",
    "Edit",
    "GraphFileError",
    "Index",
    "InexactWarning",
    "Match",
    "NeighborPairs",
    "Neighbors",
    "PairSet",
    "Smatch",
    "__version__",
    "best_matches",
    "common_subgraph",
    "cost_matrix",
    "ged",
    "generate",
    "label_pairs",
    "match",
    "match_from",
    "match_pairs",
    "median",
    "paired",
    "pairwise",
    "presets",
    "read_graphs",
    "smatch",
    "smatch_corpus",
    "split_graphs",
    "to_networkx",
    "write_graphs",
]


def __getattr__(name: str) -> object:
    """Import the modules that need an extra only when they are first used."""
    if name in ("chem", "learned", "plot", "sklearn"):
        import importlib

        return importlib.import_module(f"gmatch.{name}")
    raise AttributeError(f"module 'gmatch' has no attribute {name!r}")
