"""Common subgraphs, molecular distances and Smatch, each beside its peers, on one thread.

Time limits go by the clock, so run it on an idle machine.
"""

import csv
import gzip
import itertools
import json
import random
import re
import time
import warnings
from collections import defaultdict
from functools import partial

import numpy as np
from rdkit import Chem, RDLogger
from rdkit.Chem import rdFMCS, rdRascalMCES
from rdkit.Chem.rdEnumerateStereoisomers import StereoEnumerationOptions, StereoisomerEnumerator

import gmatch
from benchmarks.running import run_parts
from benchmarks.suites.chemistry import drug_like, natural_pairs
from benchmarks.suites.ged import (
    LABELS,
)
from benchmarks.timing import (
    cpu_seconds,
    in_turns,
    report,
)
from gmatch import chem

#: The peers are too slow for more.
RASCAL_PAIRS, SETTLED_PAIRS = 300, 1000
#: Without a limit, single pairs take it minutes.
CBC_SECONDS = 5


def proved(results, seconds):
    count = sum(each.exact and took <= 1 for each, took in zip(results, seconds, strict=True))
    return f"Proved within 1 s: {count:,} of {len(results):,}"


def compared(ours, theirs):
    gaps = np.array([core.size for core in ours]) - theirs
    return f"Our core is smaller in {(gaps < 0).sum()} and larger in {(gaps > 0).sum()}"


def parsed(pairs):
    """Each as RDKit's molecules, less any hydrogen, and then as graphs."""
    molecules = ([Chem.RemoveAllHs(Chem.MolFromSmiles(each)) for each in pair] for pair in pairs)
    return [(*pair, *map(gmatch.to_networkx, pair)) for pair in molecules]


def our_calls(connected):
    options = {"connected": connected, "timeout": 1}
    return {
        "common_core": lambda a, b, *_: chem.common_core(a, b, **options),
        "common_subgraph": lambda *both: gmatch.common_subgraph(*both[2:], **LABELS, **options),
    }


def rascal(a, b, *_, at_our_definition):
    """By default it matches only whole aromatic rings, and gives up on over 1,000 bond pairs."""
    options = rdRascalMCES.RascalOptions()
    options.similarityThreshold, options.timeout, options.returnEmptyMCES = 0, 1, True
    if at_our_definition:
        options.completeAromaticRings, options.maxBondMatchPairs = False, 10**6
    found = rdRascalMCES.FindMCES(a, b, options)
    return (len(found[0].bondMatches()), found[0].timedOut) if found else (0, False)


def with_random_stereo(smiles, rng):
    options, molecule = StereoEnumerationOptions(), Chem.MolFromSmiles(smiles)
    options.maxIsomers, options.randomSeed = 1, rng.randrange(2**31)
    return Chem.MolToSmiles(StereoisomerEnumerator(molecule, options).next() or molecule)


def stereo(folder):
    """The data has no stereo, so each molecule gets some at random."""
    rng = random.Random(0)
    pairs = [[with_random_stereo(e, rng) for e in pair] for pair in natural_pairs(folder)[:1000]]
    sets = {"unlike": pairs, "mirror images, to 8 centres": [], "mirror images, of more": []}
    for smiles in [each for pair in pairs for each in pair if "@" in each][:200]:
        mirrored = re.sub("@+", lambda marks: "@" * (3 - len(marks[0])), smiles)
        sets[list(sets)[1 + (len(re.findall("@+", smiles)) > 8)]].append((smiles, mirrored))
    chem.common_core("CC", "CC", timeout=1)
    for (name, listed), connected in itertools.product(sets.items(), (False, True)):
        times, proved = [], 0
        for pair in ([*map(Chem.MolFromSmiles, each)] for each in listed):
            start = time.process_time()
            proved += chem.common_core(*pair, stereo=True, connected=connected, timeout=1).exact
            times.append(1e3 * (time.process_time() - start))
        figures = f"median {np.median(times):.1f} ms, mean {np.mean(times):.1f} ms"
        print(f"{name}, {connected=}: {figures}, {proved} of {len(listed)} proved")


def cores(folder):
    pairs = parsed(natural_pairs(folder))
    print(f"largest cores, all {len(pairs):,} pairs")
    results, seconds = in_turns(our_calls(False), pairs)
    for name in results:
        report(name, seconds[name], proved(results[name], seconds[name]))


def beside_rascal(folder):
    pairs = parsed(natural_pairs(folder)[:RASCAL_PAIRS])
    print(f"largest cores, the first {RASCAL_PAIRS} pairs")
    peers = {
        "RASCAL": partial(rascal, at_our_definition=True),
        "RASCAL at its defaults": partial(rascal, at_our_definition=False),
    }
    results, seconds = in_turns(our_calls(False) | peers, pairs)
    for name in our_calls(False):
        report(name, seconds[name])
    for name in peers:
        sizes, timeouts = zip(*results[name], strict=True)
        remark = f"{sum(timeouts)} timeouts. {compared(results['common_core'], sizes)}"
        report(name, seconds[name], remark)
        ratios = (seconds[name].mean() / seconds[each].mean() for each in our_calls(False))
        print("    its mean is {:.0f} and {:.0f} times ours".format(*ratios))


def connected(folder):
    def find_mcs(a, b, *_):
        return rdFMCS.FindMCS([a, b], timeout=1, bondCompare=rdFMCS.BondCompare.CompareOrderExact)

    print("connected cores, the first 1,000 pairs")
    pairs = parsed(natural_pairs(folder)[:1000])
    results, seconds = in_turns(our_calls(True) | {"FindMCS": find_mcs}, pairs)
    for name in our_calls(True):
        report(name, seconds[name], proved(results[name], seconds[name]))
    sizes, timeouts = zip(*((e.numBonds, e.canceled) for e in results["FindMCS"]), strict=True)
    remark = f"{sum(timeouts)} timeouts. {compared(results['common_core'], sizes)}"
    report("FindMCS", seconds["FindMCS"], remark)


def mces(folder):
    from myopic_mces import MCES, apply_filter, construct_graph

    with open(folder / "molecules/mces_known.csv") as lines:
        known = list(csv.reader(lines))[1:]
    right = sum(chem.mces_distance(a, b) == float(value) for a, b, value in known)
    print(f"mces_distance: {right} of {len(known)} known values")
    settled, unsettled = [], []
    for pair in natural_pairs(folder):
        is_far = apply_filter(*map(construct_graph, pair), 10)[0] > 10
        (settled if is_far else unsettled).append(pair)
    print(f"at the threshold 10, its filter settles {len(settled):,} and leaves {len(unsettled)}")
    solver = {"msg": False, "threads": 1, "timeLimit": CBC_SECONDS}
    calls = {
        "mces_distance": partial(chem.mces_distance, threshold=10),
        "myopic-mces": lambda a, b: MCES(a, b, 10, solver_options=solver)[1:3],
    }
    for title, pairs in (
        ("left", unsettled),
        ("settled", settled[:SETTLED_PAIRS]),
    ):
        print(f"{len(pairs):,} that are {title}, from SMILES")
        results, seconds = in_turns(calls, pairs)
        ours, (theirs, clock) = (
            np.array(results["mces_distance"]),
            np.array(results["myopic-mces"]).T,
        )
        agree = np.where(ours <= 10, ours == theirs, (ours >= theirs) & (theirs >= 10))
        is_finished = clock < CBC_SECONDS  # At its limit it returns a weaker bound.
        for name in calls:
            report(name, seconds[name])
        start = cpu_seconds()
        chem.mces_distance(*zip(*pairs, strict=True), threshold=10, n_jobs=1, progress=False)
        listed = cpu_seconds() - start
        ours, theirs = (each.sum() for each in seconds.values())
        print(
            f"  {theirs / ours:.0f} times as fast, or {theirs / listed:.0f} as one list. "
            f"Equal, or above 10 and no weaker: {agree[is_finished].sum():,} "
            f"of the {is_finished.sum():,} that it finished"
        )


def smatch(folder):
    from smatchpp import Smatchpp, solvers

    peer = Smatchpp(alignmentsolver=solvers.ILP())

    def integer_program(first, second):
        first, second, *variables = peer.graph_pair_preparer.prepare_get_vars(first, second)
        alignment, index, _ = peer.graph_aligner.align(first, second, *variables)
        return peer.graph_scorer.score(first, second, alignment, index)[0]

    suites = defaultdict(list)
    with gzip.open(folder / "amr/pairs.jsonl.gz", "rt") as lines:
        for row in map(json.loads, lines):
            pair = [list(map(tuple, row[key])) for key in ("triples1", "triples2")]
            suites[row["suite"]].append((pair, row["matched"]))
    for suite, rows in suites.items():
        pairs, known = zip(*rows, strict=True)
        results, seconds = in_turns({"smatch": gmatch.smatch, "smatchpp": integer_program}, pairs)
        right = sum(
            e.exact and e.matched == k for e, k in zip(results["smatch"], known, strict=True)
        )
        ratio = seconds["smatchpp"].sum() / seconds["smatch"].sum()
        print(f"{suite}: {right} of {len(rows)} known counts, {ratio:.0f} times as fast")
        for name in results:
            report(name, seconds[name])


def containment(folder):
    """Queries are 12 atoms cut from molecules of the collection."""
    molecules = list(map(Chem.MolFromSmiles, drug_like(folder)[1:20_001]))
    graphs, rng, queries = list(map(gmatch.to_networkx, molecules)), random.Random(0), []
    for graph in rng.sample(graphs, 20):
        atoms = {rng.randrange(len(graph))}
        while len(atoms) < 12:
            atoms.add(rng.choice(sorted({v for u in atoms for v in graph[u]} - atoms)))
        queries.append([graph.subgraph(atoms).copy()])
    index = gmatch.Index(graphs, n_jobs=1, **LABELS, **gmatch.presets.CONTAINMENT)
    patterns = {query: as_pattern(query) for [query] in queries}
    calls = {f"radius {radius}": partial(index.within, radius=radius) for radius in (0, 1, 2)}
    calls["RDKit, every molecule in turn"] = lambda query: [
        (at, 0.0) for at, each in enumerate(molecules) if each.HasSubstructMatch(patterns[query])
    ]
    results, seconds = in_turns(calls, queries)
    print(f"containment, {len(queries)} queries among {len(graphs):,} molecules")
    for name in calls:
        report(name, seconds[name], f"{sum(map(len, results[name])):,} hits")
    print(f"  the same hits at radius 0: {results['radius 0'] == results[list(calls)[-1]]}")


def as_pattern(graph):
    pattern = Chem.RWMol()
    index = {u: pattern.AddAtom(Chem.Atom(label)) for u, label in graph.nodes(data="label")}
    for u, v, label in graph.edges(data="label"):
        pattern.AddBond(index[u], index[v], Chem.BondType.names[label.upper()])
    return pattern.GetMol()


if __name__ == "__main__":
    warnings.simplefilter("ignore", gmatch.InexactWarning)  # Timeouts are counted.
    RDLogger.DisableLog("rdApp.*")
    run_parts(__doc__, [cores, beside_rascal, connected, stereo, mces, smatch, containment])
