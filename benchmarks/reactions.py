"""Atom maps against curated ones, cross-validated, on one thread.

Each reaction is given without numbers and in canonical order. A map agrees if its condensed graph
is that of the curated one.
"""

import random
import time

import numpy as np
from rdkit import RDLogger

from benchmarks.running import run_parts
from benchmarks.suites import chemistry as judge
from benchmarks.timing import (
    report,
)
from gmatch import chem
from gmatch.chem.reactions.terms import PLAIN_TERMS

FOLDS = 5


def scored(reactions, costs):
    """By reaction: whether it agrees, whether it is proved, and the seconds."""
    rows = []
    chem.map_reaction("CC>>CC", costs=costs, timeout=1)
    for reaction in reactions:
        bare, start = judge.unmapped(reaction), time.process_time()
        mapped = chem.map_reaction(bare, costs=costs)
        took = time.process_time() - start
        rows.append(
            (judge.condensed(mapped.smiles) == judge.condensed(reaction), mapped.exact, took)
        )
    return rows


def summary(name, rows):
    agrees, is_proved, seconds = np.array(rows).T
    remark = f"{agrees.mean():.1%} agree, {is_proved.sum():.0f} of {len(rows)} proved"
    report(name, seconds, f"{remark}, {(seconds > 0.01).sum()} over 10 ms")


def cross_validated(folder):
    rows = []
    reactions = judge.reactions(folder)
    random.Random(2).shuffle(reactions)
    for fold in range(FOLDS):
        others = [each for at, each in enumerate(reactions) if at % FOLDS != fold]
        costs = chem.fit_reaction_costs(others, n_jobs=1, progress=False)
        rows += (own := scored(reactions[fold::FOLDS], costs))
        summary(f"fold {fold}", own)
    summary("cross-validated", rows)


def fixed_costs(folder):
    summary("plain costs", scored(judge.reactions(folder), PLAIN_TERMS))
    summary("shipped costs, on what they were fitted on", scored(judge.reactions(folder), None))


def alternatives(folder):
    counts, seconds = [], []
    for reaction in judge.reactions(folder)[:200]:
        mapped, start = chem.map_reaction(judge.unmapped(reaction)), time.process_time()
        counts.append((len(mapped.alternatives), len({*map(judge.condensed, mapped.alternatives)})))
        seconds.append(time.process_time() - start)
    report(
        "alternatives", seconds, "{} maps for {} condensed graphs".format(*np.sum(counts, axis=0))
    )


if __name__ == "__main__":
    RDLogger.DisableLog("rdApp.*")
    run_parts(__doc__, [cross_validated, fixed_costs, alternatives])
