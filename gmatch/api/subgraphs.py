"""The entry point for the largest subgraph that two graphs share."""

import math
import warnings
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from numbers import Real

import networkx as nx
import numpy as np

from gmatch.classical.answers import EXACT_TOLERANCE
from gmatch.inputs.costs import Costs, Distance
from gmatch.inputs.graphs import graph_pair
from gmatch.inputs.labels import MISSING, Label, check_attribute_exists, label_names, labels_for
from gmatch.packing.comparison import Comparison, sides_of
from gmatch.packing.graphs import all_attributes, pack
from gmatch.packing.maps import map_cost
from gmatch.packing.pins import NO_PINS, NodeMap
from gmatch.results.display import as_html, mapping_excerpt
from gmatch.results.shared_edges import Sharing
from gmatch.results.shared_part import SharedPart
from gmatch.solving.answers import Need
from gmatch.solving.methods import method_for
from gmatch.solving.methods.auto import Auto
from gmatch.solving.methods.induced import Induced
from gmatch.solving.methods.on_graphs import GraphMethod
from gmatch.solving.methods.overlap import COUNTING, Overlap
from gmatch.solving.options import Options
from gmatch.solving.solver import InexactWarning, Solver
from gmatch.support.checks import check_flag
from gmatch.support.frozen import FrozenDict

#: Partitioning can miss even a copy of so many nodes, so the edit distance's map is tried first.
_FEWEST_GUESSED_NODES = 30
#: Of the timeout.
_GUESS_SHARE = 0.3


@dataclass(frozen=True)
class CommonSubgraph(SharedPart):
    """Edges that two graphs share under one node map. `common_subgraph` makes it.

    Attributes:
        mapping: A read-only dict from G1's nodes to G2's: the ends of `edges`, and any pins.
            For an induced subgraph, all its nodes.
        edges: The shared edges as G1 has them: `(u, v)`, or `(u, v, key)` in a multigraph.
            `G1.edge_subgraph(edges)` is the subgraph itself.
        size: How many they are, or their total weight. For an induced subgraph, how many nodes.
        upper_bound: No common subgraph of the kind that was asked for is larger.
    """

    mapping: dict[Hashable, Hashable] = field(repr=False, hash=False)
    edges: tuple[tuple[Hashable, ...], ...] = field(repr=False)
    size: float
    upper_bound: float

    def _repr_html_(self) -> str:
        facts = {"size": self.size, "exact": self.exact, "upper bound": self.upper_bound}
        facts |= {"shared edges": len(self.edges), "matched nodes": len(self.mapping)}
        return as_html("CommonSubgraph", facts, mapping_excerpt(self.mapping))


def common_subgraph(
    G1: nx.Graph,
    G2: nx.Graph,
    *,
    node_label: Label = None,
    edge_label: Label = None,
    weight: Hashable = None,
    connected: bool = False,
    induced: bool = False,
    method: str = "auto",
    timeout: float | None = None,
    pinned: NodeMap | None = None,
    seed: int = 0,
) -> CommonSubgraph:
    """The maximum common edge subgraph: the most edges that agree under one node map.

    Two edges agree if their labels do, and those of their ends. Unless it is asked for, the
    subgraph need not be induced.

    Args:
        G1, G2, node_label, edge_label, timeout, seed: As in `ged`.
        weight: The attribute of the edges to add up, in place of counting them. A shared edge
            has the lesser of its two weights, and an edge without the attribute weighs 1.
        connected: Ask for the largest subgraph that is in one piece, whatever its arcs'
            directions. That can be larger than any piece of the unconstrained one.
        induced: Match the most nodes instead, such that both the edges and the non-edges between
            them agree. With pins and `connected`, each other node is connected to some pin.
        method: "exact" searches until it has a proof, and "auto" for about a second.
        pinned: Node pairs that the map must hold, as in `ged`. A node pinned to None is left out.
            A connected subgraph respects the pins, but need not pass through them.

    Returns:
        A `CommonSubgraph`.

    Raises:
        TypeError: As in `ged`, or a weight is no number.
        ValueError: As in `ged`. A weight is negative or infinite, or is 0 with `connected`.
            Pinned nodes differ in their labels, or with `induced` in their edges.

    Warns:
        InexactWarning: The subgraph is not proved to be a largest one.

    Example:
        >>> core = common_subgraph(nx.cycle_graph(6), nx.star_graph(3))
        >>> core.size, core.exact, len(core.mapping)
        (2, True, 3)
    """
    G1, G2 = graph_pair(G1, G2)
    node_label, edge_label = labels_for([G1, G2], node_label, edge_label)
    check_flag(connected, "connected")
    options = Options(method=method, timeout=timeout, seed=seed)
    if method not in ("auto", "exact"):
        raise ValueError(f"method must be 'auto' or 'exact', not {method!r}")
    check_flag(induced, "induced")
    if induced and weight is not None:
        raise ValueError("an induced subgraph counts nodes, so it takes no weight")
    if induced:
        return _warned(
            _induced(G1, G2, node_label, edge_label, connected, options, pinned), options
        )
    chosen = method_for(options)
    if connected or method == "exact" or max(len(G1), len(G2)) < Auto.fewest_aligned_nodes:
        chosen = Overlap(options, connected, math.inf if method == "exact" else Auto.allowance.base)
    chosen.check_size(len(G1), len(G2))
    costs, weights = COUNTING, [1.0]
    if weight is not None:
        G1, G2, weights = _weighted(G1, G2, weight)
        gap, whole = (Distance(weight, metric="cityblock", mismatch=m) for m in (math.inf, 0))
        costs = Costs(math.inf, 0, 0, gap, whole, whole)
    pair = Comparison.of(*sides_of(G1, G2, costs, pinned), node_label, edge_label, costs, [pinned])
    error = 0.0
    if isinstance(chosen, Overlap):
        error = _rounding_error(pair, connected, min(weights))
        pair = _with_optional_pins(pair) if len(pair.pinned) else pair
    answers = Solver(chosen, pair, Need.ALL).solve_only_pair()
    partner, gap_left = answers.maps.tolist(), answers.upper.item() - answers.lower.item()
    targets = list(G2)
    mapping = {u: targets[j] for u, j in zip(G1, partner, strict=True) if j >= 0}
    sharing = Sharing(G1, G2, label_names(edge_label), weight)
    size_found = sharing.total(shared := sharing.edges(mapping))
    # Rounding is judged beside the size, where the solver has judged it beside the distance.
    if error > EXACT_TOLERANCE * max(size_found, min(filter(None, weights), default=1.0)):
        gap_left += error
    elif gap_left <= 2 * error:
        gap_left = 0.0
    if pins := {u: v for u, v in (pinned or {}).items() if v is not None}:
        shared = sharing.edges(mapping := mapping | pins)
        shared = sharing.heaviest_piece(shared) if connected else shared
    size, ends = sharing.total(shared), {node for edge in shared for node in edge[:2]}
    bound = max(size, min(size_found + gap_left / 2, sharing.most()) if gap_left else size)
    found = CommonSubgraph(
        FrozenDict((u, v) for u, v in mapping.items() if u in ends or u in pins),
        tuple(shared),
        size,
        math.floor(bound) if weight is None else bound,
    )
    return _warned(found, options)


def _warned(found: CommonSubgraph, options: Options) -> CommonSubgraph:
    if not found.exact:
        subject = (
            f"The largest size is not proved: it lies between {found.size:g} "
            f"and {found.upper_bound:g}"
        )
        warnings.warn(
            f"{subject}. {_advice(options.method, options.timeout)}.", InexactWarning, stacklevel=3
        )
    return found


def _induced(
    G1: nx.Graph,
    G2: nx.Graph,
    node_label: Label,
    edge_label: Label,
    is_connected: bool,
    options: Options,
    pinned: NodeMap | None,
) -> CommonSubgraph:
    most, work = min(len(G1), len(G2)), Auto.allowance.base
    is_guessed, timeout = most >= _FEWEST_GUESSED_NODES, options.timeout
    if is_guessed and timeout is not None:
        options = replace(options, timeout=(1 - _GUESS_SHARE) * timeout)
    chosen = Induced(options, is_connected, math.inf if options.method == "exact" else work)
    chosen.check_size(len(G1), len(G2))
    costs, targets = Costs(node_sub=math.inf), list(G2)
    pair = Comparison.of([G1], [G2], node_label, edge_label, costs, [pinned])
    held = {u: v for u, v in (pinned or {}).items() if v is not None}
    if held:
        parts = G1.subgraph(held).copy(), G2.subgraph(held.values()).copy()
        place = {v: at for at, v in enumerate(parts[1])}
        left, right = (pack([e], pair.prices[0].pricing, pair.prices[1].pricing) for e in parts)
        between = Comparison(left, right, costs)
        if map_cost(between, np.array([place[held[u]] for u in parts[0]])) > 0:
            raise ValueError(
                "the pinned nodes differ in their edges, so no induced subgraph holds them"
            )

    def solved(method: GraphMethod) -> tuple[dict[Hashable, Hashable], float]:
        answers = Solver(method, pair, Need.ALL).solve_only_pair()
        partners = zip(G1, answers.maps.tolist(), strict=True)
        return {u: targets[j] for u, j in partners if j >= 0}, answers.lower.item()

    sharing, mapping = Sharing(G1, G2, label_names(edge_label), None), held
    if is_guessed:
        seconds = None if timeout is None else _GUESS_SHARE * timeout
        guess = solved(method_for(replace(options, method="local", timeout=seconds)))[0]
        mapping = sharing.induced_part(guess, held, is_connected)
    if len(mapping) < most:
        searched, lower = solved(chosen)
        mapping, most = max(searched, mapping, key=len), -int(lower)
    return CommonSubgraph(FrozenDict(mapping), tuple(sharing.edges(mapping)), len(mapping), most)


def _advice(method: str, timeout: float | None) -> str:
    if timeout is not None and timeout < math.inf:
        return "Allow a longer timeout"
    return (
        'Use method="exact" to search on'
        if method == "auto"
        else "The weights span too wide a range"
    )


def _rounding_error(pair: Comparison, is_connected: bool, lightest: float) -> float:
    error = pair.tables.precision.error
    if is_connected and lightest <= error:
        raise ValueError(
            f"connected=True needs positive weights, but one is {lightest!r}, which beside the "
            "others is nothing. Remove such edges, or give them some weight"
        )
    return error


def _with_optional_pins(pair: Comparison) -> Comparison:
    """Packing takes a pinned pair's gain for granted, but a connected map may do without it."""
    batch, sides = pair.batch, (pair.left, pair.right)
    classes = tuple(
        side.arrays.node_class[at] for side, at in zip(sides, pair.pinned.T, strict=True)
    )
    loops = tuple(side.classes.nodes[at, 1] for side, at in zip(sides, classes, strict=True))
    gain = batch.nodes.gain.copy()
    gain[classes] = batch.bundles.gain[loops]
    return pair.with_batch(replace(batch, nodes=replace(batch.nodes, gain=gain), pinned=NO_PINS))


def _weighted(
    G1: nx.Graph, G2: nx.Graph, weight: Hashable
) -> tuple[nx.Graph, nx.Graph, list[float]]:
    """The graphs with a weight on every edge, and those weights, or else just 1."""
    if not isinstance(weight, Hashable) or callable(weight):
        raise TypeError(f"weight must be the name of an attribute of the edges, not {weight!r}")
    check_attribute_exists(weight, "edge", all_attributes([G1, G2], "edge"))
    values = [each.get(weight, MISSING) for each in all_attributes([G1, G2], "edge")]
    for value in values:
        if value is not MISSING and not isinstance(value, Real | np.bool_):
            raise TypeError(f"the weight {weight!r} must be a number, not {value!r}")
        if value is not MISSING and not 0 <= float(value) < math.inf:
            raise ValueError(f"the weight {weight!r} must be finite and 0 or more, not {value!r}")
    if any(value is MISSING for value in values):
        G1, G2 = G1.copy(), G2.copy()
        for attributes in all_attributes([G1, G2], "edge"):
            attributes.setdefault(weight, 1)  # type: ignore[attr-defined]
    return G1, G2, [1.0 if each is MISSING else float(each) for each in values] or [1.0]
