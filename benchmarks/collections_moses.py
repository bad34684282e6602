"""Jobs on a whole collection of MOSES molecules, and limited searches, on one thread.

The index of all 176,074 is `small.gmi` in `work`, as for search_moses.py, and is built if need be.
Smaller collections are random samples of it.
"""

import random
from pathlib import Path

import numpy as np

import gmatch
from benchmarks.running import parser, run_parts
from benchmarks.suites.chemistry import drug_like
from benchmarks.suites.families import KINDS
from benchmarks.suites.ged import LABELS
from benchmarks.timing import peak_megabytes, timed

K, SIZE, CHECKED = 5, 20_000, 200


def sample_file(folder, work, count):
    path = work / f"sample_{count}.smi"
    path.write_text("\n".join(random.Random(0).sample(drug_like(folder), count)))
    return path


def index_of(folder, work, count=None):
    work.mkdir(parents=True, exist_ok=True)
    path = work / (f"sample_{count}.gmi" if count else "small.gmi")
    if not path.exists():
        whole = folder / "molecules/moses_test.smi.xz"
        source = sample_file(folder, work, count) if count else whole
        gmatch.Index.from_file(source, **LABELS).save(path)
    return gmatch.Index.load(path, n_jobs=1)


def by_fingerprints(path):
    """Each molecule's nearest by the Tanimoto similarity of Morgan fingerprints."""
    from rdkit import Chem, DataStructs
    from rdkit.Chem import rdFingerprintGenerator

    morgan = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2048)
    prints = [morgan.GetFingerprint(Chem.MolFromSmiles(each)) for each in path.read_text().split()]

    def nearest(position):
        similarity = np.array(DataStructs.BulkTanimotoSimilarity(prints[position], prints))
        similarity[position] = -1
        return np.argpartition(-similarity, K)[:K]

    return timed(lambda: [nearest(position) for position in range(CHECKED)])


def neighbors(folder, work):
    index, path = index_of(folder, work, SIZE), sample_file(folder, work, SIZE)
    for exact in True, False:
        found, seconds = timed(index.neighbor_graph, K, exact=exact, progress=False)
        distances, in_degree = found.data.reshape(SIZE, K), np.bincount(found.indices, None, SIZE)
        if exact:
            truth = distances
        print(
            f"exact={exact}: {seconds / SIZE * 1e3:.1f} ms a molecule, "
            f"{(distances <= truth[:, -1:]).mean():.1%} found, peak {peak_megabytes():.0f} MB, "
            f"in-degree {in_degree[: SIZE // 5].mean():.2f} in the first fifth "
            f"and {in_degree[-SIZE // 5 :].mean():.2f} in the last"
        )
    graphs = gmatch.read_graphs(path)
    alone, seconds = timed(index.nearest_many, graphs[:CHECKED], K + 1, progress=False)
    assert [[d for _, d in each[1:]] for each in alone] == truth[:CHECKED].tolist()
    print(f"`nearest` agrees on the first {CHECKED}, at {seconds / CHECKED * 1e3:.1f} ms each")
    chosen, seconds = by_fingerprints(path)
    firsts = [graph for graph in graphs[:CHECKED] for _ in range(K)]
    others = [graphs[position] for position in np.ravel(chosen)]
    radius = truth[:CHECKED].max()
    apart = gmatch.paired(firsts, others, method="exact", upper_bound=radius, n_jobs=1, **LABELS)
    share = (apart.reshape(-1, K) <= truth[:CHECKED, -1:]).mean()
    print(f"Morgan fingerprints: {seconds / CHECKED * 1e3:.1f} ms a molecule, {share:.0%} found")


def pairs(folder, work):
    index_of(folder, work, 5000).pairs_within(2)
    for count, radii in (17_600, [2]), (SIZE, [2, 3]), (None, [0, 1, 2]):
        index = index_of(folder, work, count)
        for radius in radii:
            found, seconds = timed(index.pairs_within, radius, progress=False)
            print(
                f"{len(found):,} pairs within {radius} among {len(index):,}: {seconds:.2f} s, "
                f"peak {peak_megabytes():.0f} MB"
            )


def shortlists(folder, work):
    index, path = index_of(folder, work, 5000), work / "outside.smi"
    inside = set(sample_file(folder, work, 5000).read_text().split())
    drawn = random.Random(1).sample(drug_like(folder), 150)
    path.write_text("\n".join([each for each in drawn if each not in inside][:100]))
    queries = gmatch.read_graphs(path)
    times = {shortlist: [] for shortlist in (None, 300, 30)}
    found = {shortlist: [] for shortlist in times}
    for query in queries:  # They take turns, as a machine's speed drifts.
        for shortlist in times:
            runs = [timed(index.nearest, query, 10, shortlist=shortlist) for _ in range(2)]
            found[shortlist].append([distance for _, distance in runs[0][0]])
            times[shortlist].append(min(seconds for _, seconds in runs))
    for shortlist in times:
        share = (np.array(found[shortlist]) <= np.array(found[None])[:, -1:]).mean()
        mean = np.mean(times[shortlist]) * 1e3
        print(f"shortlist={shortlist}: {mean:.1f} ms a query, {share:.1%} found")


def planar():
    query, *graphs = (KINDS["planar"](64, seed) for seed in range(1000, 1129))
    index = gmatch.Index(graphs, n_jobs=1)
    for limit in {"budget": 6}, {"timeout": 0.02}, {"shortlist": 5}:
        found, seconds = timed(index.nearest, query, 3, **limit)
        print(f"{limit}: {seconds:.1f} s, likely {found.likely}")


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--work", type=Path, default="build/moses", help="for the indexes")
    run_parts(__doc__, [pairs, neighbors, shortlists, planar], arguments)
