"""The edit distance at unit costs as an integer program, solved by SciPy's HiGHS.

The formulation is FORI, by D'Ascenzo, Meffert, Mutzel and Rossi (PVLDB 2025).
"""

import itertools
from collections import defaultdict

import numpy as np
from scipy.optimize import LinearConstraint, milp
from scipy.sparse import coo_array


def distance(g, h, seconds):
    """Its best distance in that time, and whether that is proved."""
    gains, rows = [], defaultdict(list)  # A row sums to at most 1, or to at most one node pair.
    pair = {(i, k): at for at, (i, k) in enumerate(itertools.product(g, h))}
    for (i, k), at in pair.items():
        gains.append(1 + (g.nodes[i]["label"] == h.nodes[k]["label"]))
        rows["row", i, None].append(at)
        rows["column", k, None].append(at)
    arcs = list(h.to_directed().edges(data="label"))
    for (i, j, ours), (k, m, theirs) in itertools.product(g.edges(data="label"), arcs):
        for u, v, other, beside in (i, k, j, m), (j, m, i, k):
            rows["edge of g", other, pair[u, v]].append(len(gains))
            rows["edge of h", beside, pair[u, v]].append(len(gains))
        gains.append(1 + (ours == theirs))
    entries = [(row, at, 1) for row, members in enumerate(rows.values()) for at in members]
    entries += [(row, cap, -1) for row, (_, _, cap) in enumerate(rows) if cap is not None]
    row, column, value = np.array(entries).T
    found = milp(
        -np.array(gains),
        integrality=np.arange(len(gains)) < len(pair),
        bounds=(0, 1),
        constraints=LinearConstraint(
            coo_array((value, (row, column))), ub=[float(cap is None) for _, _, cap in rows]
        ),
        options={"time_limit": seconds},
    )
    return len(g) + len(h) + g.size() + h.size() + round(found.fun or 0), found.status == 0
