"""The table of methods. Adding one is a function here and a row in `METHODS`."""

import importlib
import logging
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import networkx as nx

from gmatch.classical.bipartite import BOUND_ONLY, MAP_AND_BOUND, MAP_ONLY, solve_bipartite
from gmatch.classical.engine import Allowance, solve_by_search
from gmatch.classical.jit import is_compiled, unchecked
from gmatch.classical.packed import Batch, Limits, Pairs
from gmatch.extras import require
from gmatch.solving.alignment import Plan
from gmatch.solving.options import Options
from gmatch.solving.proposals import Task, answer_proposals, propose_with_lapjv

#: Answers a task's pairs until none is left. Several threads may share one task.
Worker = Callable[[Task, Limits], None]

_log = logging.getLogger("gmatch")
_EXACT = Allowance(math.inf, 0.0, math.inf)
_AUTO = Allowance(7e8, 0.0, 7e8)
_LOCAL = Allowance(5e5, 1600.0, 2e8)
#: For each of a model's maps, and then for the best of them.
_REFINEMENTS = Allowance(5e4, 150.0, 2e7), _LOCAL


class Request(NamedTuple):
    options: Options
    graphs: Sequence[nx.Graph]
    others: Sequence[nx.Graph]
    #: "bipartite" saves half its time where one of these is not needed.
    needs_bounds: bool
    needs_maps: bool


class Method(NamedTuple):
    make_worker: Callable[[Request], Worker]
    #: The options that only some methods take.
    takes: tuple[str, ...]
    #: Memory grows with the product of the two node counts, or with the square of the larger.
    most_node_pairs: int
    most_nodes: int
    #: Up to this product of the graphs' sizes, in nodes and edges, a pair needs no thread.
    instant_size: int
    #: Whether ending without a proof deserves a warning.
    aims_for_proof: bool
    alignment: Plan | None = None


def _bipartite(request: Request) -> Worker:
    if request.options.solver == "lapjv":
        require("lapjv", "lapjv")
        return partial(answer_proposals, propose_with_lapjv, (), False)
    wants = MAP_ONLY
    if request.needs_bounds or request.options.upper_bound is not None:
        wants = MAP_AND_BOUND if request.needs_maps else BOUND_ONLY
    return lambda task, limits: unchecked(solve_bipartite)(task.batch, task.pairs, limits, wants)


def _announce_compilation() -> None:
    if not is_compiled(solve_by_search):
        _log.warning("gmatch is compiling its search, which takes about a minute, once.")


def _search(allowance: Allowance, _request: Request) -> Worker:
    def work(task: Task, limits: Limits) -> None:
        _announce_compilation()
        solve_by_search(task.batch, task.pairs, limits, allowance)

    return work


def _refine(allowance: Allowance, batch: Batch, pairs: Pairs, limits: Limits) -> None:
    _announce_compilation()
    solve_by_search(batch, pairs, limits, allowance._replace(starts_from_maps=True))


def _learned(request: Request) -> Worker:
    from gmatch.learned.method import Proposer

    proposer = Proposer(request.options, request.graphs, request.others)
    if not request.options.refine:
        return partial(answer_proposals, proposer, (), True)
    refinements = [partial(_refine, allowance) for allowance in _REFINEMENTS]
    answer = partial(answer_proposals, proposer, refinements, True)

    def work(task: Task, limits: Limits) -> None:
        if len(task.first) == 0:  # The call that compiles, outside any timeout.
            refinements[0](task.batch, task.pairs, limits)
        answer(task, limits)

    return work


_ANY = 1 << 40
_MOST_SEARCHED, _MOST_ALIGNED = 5_000, 100_000
METHODS = {
    "align": Method(
        partial(_search, _LOCAL),
        (),
        _ANY,
        _MOST_ALIGNED,
        0,
        False,
        Plan(_refine, fewest_nodes=50, most_searched_nodes=3000, search_after=_LOCAL),
    ),
    "auto": Method(
        partial(_search, _AUTO),
        (),
        _ANY,
        _MOST_ALIGNED,
        400,
        True,
        Plan(
            _refine,
            fewest_nodes=300,
            most_searched_nodes=_MOST_SEARCHED,
            search_before=_LOCAL,
            search_after=_AUTO,
        ),
    ),
    "bipartite": Method(_bipartite, ("solver",), 100_000_000, _ANY, 200_000, False),
    "exact": Method(partial(_search, _EXACT), (), _ANY, _MOST_SEARCHED, 400, True),
    "learned": Method(_learned, ("model", "starts", "refine"), 100_000_000, _ANY, 0, False),
    "local": Method(partial(_search, _LOCAL), ("effort",), _ANY, _MOST_SEARCHED, 400, False),
}
_LAPJV = METHODS["bipartite"]._replace(most_nodes=1_000, instant_size=0)


def method_for(options: Options) -> Method:
    """The chosen method, once the options are known to suit it."""
    if not isinstance(options.method, str) or options.method not in METHODS:
        raise ValueError(f"unknown method {options.method!r}; choose from {', '.join(METHODS)}")
    method = METHODS[options.method]
    for name in ("effort", "solver", "model", "starts", "refine"):
        value = getattr(options, name)
        if (value if name == "refine" else value is not None) and name not in method.takes:
            takers = " or ".join(repr(key) for key, each in METHODS.items() if name in each.takes)
            raise ValueError(f"{name} is for method={takers}, not {options.method!r}")
    if options.solver not in (None, "lapjv"):
        raise ValueError(f"unknown solver {options.solver!r}; pass 'lapjv', or None for our own")
    return _LAPJV if options.solver else method


def is_too_large_to_search(graphs: Sequence[nx.Graph]) -> bool:
    return max(map(len, graphs)) > _MOST_SEARCHED


def check_size(options: Options, method: Method, n: int, m: int) -> None:
    if n * m > method.most_node_pairs:
        limit = f"{method.most_node_pairs:,} node pairs"
    elif max(n, m) > method.most_nodes:
        limit = f"{method.most_nodes:,} nodes a graph"
    else:
        return
    raise ValueError(
        f"graphs of {n:,} and {m:,} nodes are too large for the memory of "
        f"{options.solver or options.method!r}, which takes at most {limit}"
    )


def with_model(options: Options) -> Options:
    """Open the model, and take its labels and costs where none were asked for."""
    return importlib.import_module("gmatch.learned.method").with_open_model(options)
