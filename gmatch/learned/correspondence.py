"""A model's soft matching of two graphs."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from gmatch.learned.options import check_counts
from gmatch.learned.plans.assignment import round_candidates
from gmatch.packing.pins import node_positions
from gmatch.results.display import Excerpt, as_html
from gmatch.results.shortening import shortened
from gmatch.support.arrays import Floats, Ints
from gmatch.support.frozen import FrozenDict


@dataclass(frozen=True, eq=False, repr=False)
class Correspondence:
    """How likely each node of G1 is to match each node of G2. `Model.correspondence` makes it.

    Attributes:
        rows, columns: The ids of G1's and G2's nodes, in the order of the arrays.
        probabilities: A SciPy sparse array. For large graphs each row holds only its candidates.
        deleted, inserted: Each node's chance of having no partner. A row and its `deleted` add up
            to 1; a column and its `inserted` do so roughly.
        mapping: The one-to-one map with the most probability, without the deleted nodes.
    """

    rows: list[Hashable]
    columns: list[Hashable]
    deleted: Floats
    inserted: Floats
    _candidates: Ints
    _shares: Floats

    @cached_property
    def probabilities(self) -> csr_array:
        n, width = self._candidates.shape
        entries = self._shares.flatten(), self._candidates.flatten(), np.arange(n + 1) * width
        return csr_array(entries, (n, len(self.columns))).sorted_indices()

    @cached_property
    def mapping(self) -> dict[Hashable, Hashable]:
        partners = round_candidates(self._candidates, self._shares, self.deleted, self.inserted)
        pairs = zip(self.rows, partners.tolist(), strict=True)
        return FrozenDict((u, self.columns[j]) for u, j in pairs if j >= 0)

    def __repr__(self) -> str:
        return f"<Correspondence: {len(self.rows):,} by {len(self.columns):,} nodes>"

    def _repr_html_(self) -> str:
        """Each node's likeliest partner. `mapping` would solve an assignment."""

        def likeliest(row: int) -> tuple[str, str, float, float]:
            partner, share = "", 0.0
            if self._shares.shape[1]:
                best = self._shares[row].argmax()
                partner = shortened(self.columns[self._candidates[row, best]])
                share = self._shares[row, best]
            return shortened(self.rows[row]), partner, round(share, 3), round(self.deleted[row], 3)

        count, titles = len(self.rows), ["node", "likeliest partner", "probability", "deleted"]
        facts = {"nodes of the first graph": count, "of the second": len(self.columns)}
        nodes = Excerpt("nodes", titles, map(likeliest, range(count)), count)
        return as_html("Correspondence", facts, nodes)

    def hits(self, truth: Mapping[Hashable, Hashable], k: int = 1) -> float:
        """Hits@k: how often a node's true partner is among its k likeliest.

        A partner that ties with others gets its fair share of the places. One that is not among
        the node's candidates is a miss at any k.

        Args:
            truth: A dict from G1's ids to their true partners in G2.
            k: The number of places.

        Returns:
            A share of the true pairs, from 0 to 1.

        Raises:
            TypeError: `truth` is no dict, or `k` no integer.
            ValueError: `truth` is empty, names an unknown node or one partner twice, or `k` is
                below 1.
        """
        check_counts(k=k)
        rows, columns = node_positions(self.rows, self.columns, truth, "matched").T
        if not truth:
            raise ValueError("there are no true pairs")
        shares, is_true = self._shares[rows], self._candidates[rows] == columns[:, None]
        own = (shares * is_true).sum(1, keepdims=True)
        places = (k - (shares > own).sum(1)) / (shares == own).sum(1).clip(1)
        return float((places.clip(0, 1) * is_true.any(1)).mean())
