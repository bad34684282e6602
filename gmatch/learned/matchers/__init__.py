"""Matchers: two sets of node embeddings to a distance. Adding one is a file and a row here."""

from gmatch.learned.matchers.base import Matcher
from gmatch.learned.matchers.belief import Belief
from gmatch.learned.matchers.consensus import Consensus
from gmatch.learned.matchers.gdn import GDN
from gmatch.learned.matchers.gmn import GMN
from gmatch.learned.matchers.graphsim import GraphSim
from gmatch.learned.matchers.hausdorff import Hausdorff
from gmatch.learned.matchers.own import OwnMatcher
from gmatch.learned.matchers.simgnn import SimGNN
from gmatch.learned.matchers.unrolled import Unrolled
from gmatch.learned.options import choose

MATCHERS: dict[str, type[Matcher]] = {
    "gdn": GDN,
    "simgnn": SimGNN,
    "graphsim": GraphSim,
    "hausdorff": Hausdorff,
    "gmn": GMN,
    "consensus": Consensus,
    "belief": Belief,
    "unrolled": Unrolled,
}


def matcher_class(matcher: object) -> type[Matcher]:
    """That of a name, or the one that wraps a module of the user's own."""
    return OwnMatcher if callable(matcher) else choose("matcher", matcher, MATCHERS)
