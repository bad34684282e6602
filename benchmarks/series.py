"""Cores with whole rings, of pairs and of series, and similar pairs: beside RDKit, on one thread.

RDKit's time limits go by the clock, so run it on an idle machine.
"""

import itertools
import random
from functools import partial

from rdkit import Chem, RDLogger
from rdkit.Chem import rdRascalMCES

from benchmarks.cores import compared, proved
from benchmarks.running import run_parts
from benchmarks.suites import chemistry as judge
from benchmarks.timing import (
    in_turns,
    report,
    timed,
)
from gmatch import chem

PAIRS_A_SERIES, PAIR_SECONDS, SERIES_SECONDS = 20, 2, 10


def drug_like(folder, count):
    return list(map(Chem.MolFromSmiles, judge.drug_like(folder)[1 : count + 1]))


def pairs(folder):
    rng = random.Random(0)
    every = (list(itertools.combinations(each, 2)) for each in judge.series(folder).values())
    chosen = [pair for each in every for pair in rng.sample(each, PAIRS_A_SERIES)]
    calls = {
        "common_core": partial(chem.common_core, connected=True, complete_rings=True),
        "in pieces": partial(chem.common_core, complete_rings=True),
        "FindMCS": lambda *pair: judge.find_mcs(pair, seconds=PAIR_SECONDS),
    }
    print(f"whole rings, {len(chosen)} pairs from the series")
    results, seconds = in_turns(calls, chosen)
    ours, theirs = results["common_core"], results["FindMCS"]
    held = sum(
        all(judge.holds_core(each, core.smarts) for each in pair)
        for pair, core in zip(chosen, ours, strict=True)
    )
    report(
        "common_core", seconds["common_core"], f"{sum(e.exact for e in ours)} proved, {held} hold"
    )
    report("in pieces", seconds["in pieces"], proved(results["in pieces"], seconds["in pieces"]))
    sizes = compared(ours, [each.numBonds for each in theirs])
    remark = f"{sum(each.canceled for each in theirs)} timeouts. {sizes}"
    report("FindMCS", seconds["FindMCS"], remark)


def unlike_pairs(folder):
    chosen = [list(map(Chem.MolFromSmiles, pair)) for pair in judge.natural_pairs(folder)[:500]]
    print(f"whole rings, the first {len(chosen)} natural pairs")
    whole = partial(chem.common_core, complete_rings=True, timeout=1)
    results, seconds = in_turns({"connected": partial(whole, connected=True), "not": whole}, chosen)
    for name in results:
        report(name, seconds[name], proved(results[name], seconds[name]))


def series(folder):
    totals = [0.0, 0.0]
    chem.series_core(["CC", "CC"], timeout=1)
    for (name, molecules), threshold in itertools.product(judge.series(folder).items(), (1.0, 0.8)):
        ours, took = timed(chem.series_core, molecules, threshold=threshold)
        theirs, their_time = timed(judge.find_mcs, molecules, threshold, SERIES_SECONDS)
        totals = [totals[0] + took, totals[1] + their_time]
        share = sum(judge.holds_core(each, ours.smarts) for each in molecules) / len(molecules)
        print(
            f"{name} at {threshold}: {ours.size} bonds in {1e3 * took:.0f} ms, exact={ours.exact}, "
            f"held by {share:.0%}; FindMCS {theirs.numBonds} in {1e3 * their_time:.0f} ms"
            + ", timed out"
            * theirs.canceled
        )
    print(f"in all: {totals[0]:.2f} s, and FindMCS {totals[1]:.1f} s")


def large_series(folder):
    """Unrelated molecules, and one series with each molecule given a random further group."""
    rng, syk, grown = random.Random(0), judge.series(folder)["syk"], []
    for other in drug_like(folder, 1000):
        both = Chem.RWMol(Chem.CombineMols(own := rng.choice(syk), other))
        free = [at for (at,) in both.GetSubstructMatches(Chem.MolFromSmarts("[#6;!H0;!X4,H2,H3]"))]
        sides = ([at for at in free if (at < own.GetNumAtoms()) == side] for side in (True, False))
        both.AddBond(*map(rng.choice, sides), Chem.BondType.SINGLE)
        grown.append(Chem.MolFromSmiles(Chem.MolToSmiles(both)))
    sets = {"unrelated": drug_like(folder, 1000), "analogues": grown}
    for (name, molecules), threshold in itertools.product(sets.items(), (1.0, 0.8)):
        core, took = timed(chem.series_core, molecules, threshold=threshold, timeout=60)
        print(f"1,000 {name} at {threshold}: {core.size} bonds in {took:.2f} s, exact={core.exact}")


def similar_pairs(folder):
    """RASCAL is at its defaults: the threshold 0.7, and equal aromatic rings."""
    ligands = [each for listed in judge.series(folder).values() for each in listed]
    sets = {"ligands": random.Random(0).sample(ligands, 100), "drug-like": drug_like(folder, 100)}
    options = {"min_similarity": 0.7, "n_jobs": 1, "progress": False}
    chem.common_core(ligands[:9], ligands[1:10], equal_aromatic_rings=True, timeout=1, **options)
    for name, molecules in sets.items():
        a, b = zip(*itertools.combinations(molecules, 2), strict=True)
        found, took = timed(list, map(rdRascalMCES.FindMCES, a, b))
        theirs = {at: e[0] for at, e in enumerate(found) if e and e[0].similarity >= 0.7}
        print(f"all pairs of 100 {name}: RASCAL {took:.2f} s, {len(theirs)} similar")
        for rule in "equal_aromatic_rings", None, "complete_rings":
            cores, took = timed(chem.common_core, a, b, **options, **{rule: True} if rule else {})
            print(f"  {rule or 'default'}: {took:.2f} s, {sum(map(bool, cores))} similar")
        ours = [chem.common_core(a[at], b[at], equal_aromatic_rings=True) for at in theirs]
        sizes = [len(each.bondMatches()) for each in theirs.values()]
        print(f"  On RASCAL's pairs, at its definition: {compared(ours, sizes)}")


if __name__ == "__main__":
    RDLogger.DisableLog("rdApp.*")
    run_parts(__doc__, [pairs, unlike_pairs, series, large_series, similar_pairs])
