"""A model's soft matching of two graphs."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from gmatch.classical.budget import Budget
from gmatch.classical.jit import Floats, Ints
from gmatch.classical.sparse_assignment import assign_candidates
from gmatch.edits import FrozenDict
from gmatch.learned.options import check_counts


@dataclass(frozen=True, eq=False)
class Correspondence:
    """How likely each node of G1 is to match each node of G2.

    Attributes:
        rows, columns: The ids of G1's and G2's nodes, in the order of the arrays.
        probabilities: A SciPy sparse array. For large graphs each row holds only its candidates.
        deleted, inserted: Each node's chance of having no partner.
        mapping: The one-to-one map with the most probability, without the deleted nodes.
    """

    rows: list[Hashable] = field(repr=False)
    columns: list[Hashable] = field(repr=False)
    deleted: Floats = field(repr=False)
    inserted: Floats = field(repr=False)
    _candidates: Ints = field(repr=False)
    _shares: Floats = field(repr=False)

    @cached_property
    def probabilities(self) -> csr_array:
        n, width = self._candidates.shape
        entries = self._shares.flatten(), self._candidates.flatten(), np.arange(n + 1) * width
        return csr_array(entries, (n, len(self.columns))).sorted_indices()

    @cached_property
    def mapping(self) -> dict[Hashable, Hashable]:
        # A match has to beat the deletion and the insertion that it would replace.
        rival = np.minimum(self.deleted[:, None], self.inserted[self._candidates])
        gain = np.rint((self._shares - rival) * 2**30).astype(np.int64)
        budget = Budget(np.zeros(1), np.inf, np.zeros(1, np.int64))
        partners = assign_candidates(self._candidates, gain, len(self.columns), budget).tolist()
        pairs = zip(self.rows, partners, strict=True)
        return FrozenDict((u, self.columns[j]) for u, j in pairs if j >= 0)

    def hits(self, truth: Mapping[Hashable, Hashable], k: int = 1) -> float:
        """Hits@k: the share of the true pairs whose partner is among the node's k likeliest.

        A partner that ties with others gets its fair share of the places.
        """
        check_counts(k=k)
        ours, theirs = ({u: i for i, u in enumerate(ids)} for ids in (self.rows, self.columns))
        for u, v in truth.items():
            if u not in ours or v not in theirs:
                raise ValueError(f"the true pair {u!r}: {v!r} is not of nodes in these graphs")
        if not truth:
            raise ValueError("there are no true pairs")
        rows, columns = np.array([(ours[u], theirs[v]) for u, v in truth.items()]).T
        shares, is_true = self._shares[rows], self._candidates[rows] == columns[:, None]
        own = (shares * is_true).sum(1, keepdims=True)
        places = (k - (shares > own).sum(1)) / (shares == own).sum(1).clip(1)
        return float((places.clip(0, 1) * is_true.any(1)).mean())
