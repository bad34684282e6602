"""The entry points for Smatch."""

import sys
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from gmatch.api.meaning.notation import (
    PenmanRecord,
    corpus_triples,
    graph_triples,
    record_triples,
    text_triples,
)
from gmatch.api.meaning.predictions import split_predictions
from gmatch.api.meaning.triples import MeaningGraph, TooLarge, Triple
from gmatch.inputs.costs import Costs
from gmatch.packing.comparison import Comparison
from gmatch.packing.graphs import LabelledGraph
from gmatch.packing.members import BY_MEMBERS
from gmatch.results.display import Excerpt, as_html, mapping_excerpt
from gmatch.results.shared_part import SharedPart
from gmatch.solving.answers import Need
from gmatch.solving.methods.overlap import Overlap
from gmatch.solving.options import Options
from gmatch.solving.solver import Solver
from gmatch.support.frozen import FrozenDict

Meaning = str | Iterable[Sequence[Hashable]]
_BY_TRIPLES = Costs(*BY_MEMBERS, *BY_MEMBERS)


@dataclass(frozen=True)
class _Agreement(SharedPart):
    matched: int
    upper_bound: int
    sizes: tuple[int, int]

    @property
    def precision(self) -> float:
        """`matched` over the first side's triples. Like the other two, it is 0 with none."""
        return self.matched / max(self.sizes[0], 1)

    @property
    def recall(self) -> float:
        """`matched` over the second side's triples."""
        return self.matched / max(self.sizes[1], 1)

    @property
    def f1(self) -> float:
        """Their harmonic mean: the Smatch score."""
        return 2 * self.matched / max(sum(self.sizes), 1)

    @property
    def _found(self) -> int:
        return self.matched

    def _html(self, *parts: Excerpt | str) -> str:
        scores = {"F1": self.f1, "precision": self.precision, "recall": self.recall}
        proof = {"exact": self.exact, "upper bound": self.upper_bound}
        facts = {name: round(score, 4) for name, score in scores.items()}
        return as_html(
            type(self).__name__, facts | {"matched triples": self.matched} | proof, *parts
        )


@dataclass(frozen=True)
class Smatch(_Agreement):
    """How far two meaning graphs agree. `smatch` makes it.

    Attributes:
        matched: The triples that agree under `mapping`.
        upper_bound: No map makes more agree.
        sizes: How many triples each graph has.
        mapping: A read-only dict from the first graph's variables to the second's. Those that
            are in no agreeing triple are absent.
    """

    mapping: dict[Hashable, Hashable] = field(repr=False, hash=False)

    def _repr_html_(self) -> str:
        return self._html(mapping_excerpt(self.mapping, "matched variables"))


@dataclass(frozen=True)
class CorpusSmatch(_Agreement):
    """How far two corpora agree, with their triples pooled. `smatch_corpus` makes it.

    Attributes:
        matched, upper_bound, sizes: The sums of those of the pairs.
        pairs: Each pair's own `Smatch`.
        ill_formed: The positions of the predictions that `on_error="empty"` counted as empty.
    """

    pairs: tuple[Smatch, ...] = field(repr=False)
    ill_formed: tuple[int, ...] = ()

    @property
    def macro_f1(self) -> float:
        """The mean of the pairs' scores, where `f1` is the usual micro average."""
        return sum(pair.f1 for pair in self.pairs) / max(len(self.pairs), 1)

    def _repr_html_(self) -> str:
        rows = (
            (at, f"{each.f1:.4f}", each.matched, each.exact) for at, each in enumerate(self.pairs)
        )
        pairs = Excerpt("pairs", ["pair", "F1", "matched triples", "exact"], rows, len(self.pairs))
        count = len(self.ill_formed)
        return self._html(pairs, f"Ill-formed predictions: {count:,}." if count else "")


def smatch(first: Meaning, second: Meaning, *, timeout: float | None = None) -> Smatch:
    """The exact Smatch score: the most triples that agree under a one-to-one map of variables.

    Triples are compared as they are. The sources of ":instance" triples are the variables, and
    anything else matches only itself. PENMAN gets a triple for its root, has inverted roles
    turned round (":mod" is the inverse of ":domain"), and is compared without case or quotes.

    Args:
        first, second: The prediction and the reference. Both are lists of
            `(source, relation, target)`, or both are PENMAN: text, which needs the extra "amr",
            or a `penman.Graph`.
        timeout: Seconds, after which the best map so far is used. Read the result's `exact`.

    Returns:
        A `Smatch`.

    Raises:
        TypeError: A graph is in neither form, or the two differ in form.
        ValueError: The text is not one valid graph, there are triples but no variables, there
            are over 2,500 variables, or `timeout` is negative.
        ModuleNotFoundError: Text is given, and the extra is not installed.

    Example:
        >>> score = smatch("(w / want-01 :ARG0 (b / boy))", "(x / want-01 :ARG0 (y / girl))")
        >>> score.matched, score.f1, score.mapping
        (3, 0.75, {'w': 'x', 'b': 'y'})
    """
    _check_same_form([first, second])
    ours, theirs = _read(first, "first"), _read(second, "second")
    found = _solver([ours, theirs], timeout).solve_only_pair()
    return _score(ours, theirs, found.lower.item(), found.upper.item(), found.maps.tolist())


def smatch_corpus(
    firsts: str | Iterable[Meaning],
    seconds: str | Iterable[Meaning],
    *,
    on_error: str = "raise",
    timeout: float | None = None,
    n_jobs: int | None = None,
    executor: Any = None,
    progress: bool = True,
) -> CorpusSmatch:
    """The exact Smatch score of each graph against the one beside it, and of them all.

    Args:
        firsts, seconds: The predictions and the references. Each is a list of graphs as `smatch`
            takes them, or the text of a PENMAN file.
        on_error: With "empty", a prediction that is ill-formed or None counts as a graph without
            triples. An ill-formed reference is always an error.
        timeout: As in `smatch`, for each pair.
        n_jobs, executor, progress: As in `pairwise`.

    Returns:
        A `CorpusSmatch`.

    Raises:
        ValueError: The corpora differ in length, `on_error` is unknown, or as in `smatch`. The
            message names the record.
        TypeError, ModuleNotFoundError: As in `smatch`.

    Example:
        >>> scores = smatch_corpus("(c / cat) (d / dog)", "(c / cat) (f / fox)")
        >>> scores.f1, [pair.matched for pair in scores.pairs]
        (0.75, [2, 1])
    """
    if on_error not in ("raise", "empty"):
        raise ValueError(f"on_error must be 'raise' or 'empty', not {on_error!r}")
    sides = {"firsts": firsts, "seconds": seconds}
    for name, side in sides.items():
        if isinstance(side, bytes | Mapping) or not isinstance(side, Iterable):
            raise TypeError(f"{name} must be a list of graphs, or PENMAN text, not {side!r:.80}")
        sides[name] = side if isinstance(side, str) else list(side)
    _check_same_form([e for s in sides.values() for e in ([s] if isinstance(s, str) else s)])
    firsts, theirs = sides["firsts"], _read_corpus(sides["seconds"], "seconds")
    ours: Sequence[MeaningGraph | None]
    if on_error == "raise":
        ours = _read_corpus(firsts, "firsts")
    else:
        each = (
            split_predictions(firsts, len(theirs), "firsts") if isinstance(firsts, str) else firsts
        )
        ours = [read_if_valid(graph, f"firsts[{at}]") for at, graph in enumerate(each)]
    if len(ours) != len(theirs):
        raise ValueError(
            f"firsts and seconds must have the same length, not {len(ours):,} and {len(theirs):,}"
        )
    return score_corpus(ours, theirs, timeout, n_jobs, executor, progress)


def _is_penman(graph: Any) -> bool:
    penman = sys.modules.get("penman")  # Whoever has such a graph has imported it.
    return isinstance(graph, str) or (penman is not None and isinstance(graph, penman.Graph))


def _check_same_form(graphs: list[Any]) -> None:
    are_triples = (isinstance(each, Iterable) and not _is_penman(each) for each in graphs)
    if any(map(_is_penman, graphs)) and any(are_triples):
        raise TypeError(
            "cannot compare PENMAN with triples, as only PENMAN gets a root and has its spelling "
            "evened out. Give both sides in one form"
        )


def _read(graph: Any, name: str) -> MeaningGraph:
    triples: list[Triple] = graph
    if isinstance(graph, str):
        triples = text_triples(graph, name)
    elif _is_penman(graph):
        try:
            triples = graph_triples(graph)
        except ValueError as error:
            raise ValueError(f"{name} is not valid PENMAN: {error}") from None
    return MeaningGraph.of(triples, name)


def _read_corpus(corpus: Any, name: str) -> list[MeaningGraph]:
    if isinstance(corpus, str):
        corpus = [triples for _, triples in corpus_triples(corpus, name)]
    return [_read(graph, f"{name}[{at}]") for at, graph in enumerate(corpus)]


def read_if_valid(graph: Any, name: str) -> MeaningGraph | None:
    try:
        return _read(record_triples(graph) if isinstance(graph, PenmanRecord) else graph, name)
    except TooLarge:
        raise
    except (TypeError, ValueError):
        return None


def score_corpus(
    predictions: Sequence[MeaningGraph | None],
    theirs: list[MeaningGraph],
    timeout: float | None,
    n_jobs: int | None,
    executor: Any,
    progress: bool,
) -> CorpusSmatch:
    """None stands for an ill-formed prediction."""
    ill_formed = tuple(at for at, each in enumerate(predictions) if each is None)
    ours = [MeaningGraph.of([], "") if each is None else each for each in predictions]
    solver, rows = _solver(ours + theirs, timeout), np.arange(len(ours))
    answers = solver.solve_list(rows, len(ours) + rows, n_jobs, executor, progress)
    maps = (answers.maps[a:b].tolist() for a, b in pairwise(answers.map_start.tolist()))
    pairs = tuple(map(_score, ours, theirs, answers.lower.tolist(), answers.upper.tolist(), maps))
    sizes = sum(each.size for each in ours), sum(each.size for each in theirs)
    matched, bound = sum(e.matched for e in pairs), sum(e.upper_bound for e in pairs)
    return CorpusSmatch(matched, bound, sizes, pairs, ill_formed)


def _solver(meanings: list[MeaningGraph], timeout: float | None) -> Solver:
    """Variables are nodes, and all the triples between two of them make one arc each way."""
    graphs = [LabelledGraph.of(each.facts, each.links) for each in meanings]
    comparison = Comparison.of_labelled(graphs, graphs, _BY_TRIPLES)
    return Solver(Overlap(Options(timeout=timeout), is_connected=False), comparison, Need.ALL)


def _score(
    first: MeaningGraph, second: MeaningGraph, lower: float, upper: float, partner: list[int]
) -> Smatch:
    """From the bounds on how many triples with a variable are left without a partner."""

    def shares_a_link(i: int, j: int) -> bool:
        theirs = second.links[j]
        return any(e.intersection(theirs.get(partner[v], ())) for v, e in first.links[i].items())

    mapping = FrozenDict(
        (first.variables[i], second.variables[j])
        for i, j in enumerate(partner)
        if j >= 0 and (first.facts[i] & second.facts[j] or shares_a_link(i, j))
    )
    sizes = first.size, second.size
    whole = first.size + second.size - len(first.constants ^ second.constants)
    return Smatch(int(whole - upper) // 2, min(int(whole - lower) // 2, *sizes), sizes, mapping)
