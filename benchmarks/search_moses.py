"""Search among the 176,074 and the 1.9 million molecules of MOSES, on one thread.

The queries are drawn from the other splits, and are in neither library. The indexes are built in
`work` if they are not there, which takes a quarter of an hour or more for the large one.
"""

import gzip
import lzma
import random
import time
import zipfile
from pathlib import Path

import numpy as np

import gmatch
from benchmarks.running import parser, run_parts
from benchmarks.suites.ged import (
    LABELS,
)
from benchmarks.timing import (
    duration,
    peak_megabytes,
    run_apart,
    timed,
)
from gmatch.search.bounds import Bounder, Effort

QUERIES, K, SHORTLIST = 100, 10, 300


def write_files(wheel, work):
    with zipfile.ZipFile(wheel) as archive:
        train, scaffolds, test = (
            gzip.decompress(archive.read(f"moses/dataset/data/{split}.csv.gz")).decode().split()[1:]
            for split in ("train", "test_scaffolds", "test")
        )
    queries = random.Random(0).sample(train + scaffolds, QUERIES)
    asked = set(queries)
    library = (each for each in train + scaffolds + test if each not in asked)
    (work / "moses.smi").write_text("".join(f"{each}\n" for each in library))
    (work / "queries.smi").write_text("".join(f"{each}\n" for each in queries))


def build(source, target):
    """In a process of its own, for the peak of its memory."""
    start = time.process_time()
    index = gmatch.Index.from_file(source, n_jobs=1, **LABELS)
    seconds = time.process_time() - start
    index.save(target)
    print(f"{len(index):,} molecules: built in {seconds:.0f} s, {peak_megabytes():.0f} MB")


def parse_alone(source):
    from rdkit import Chem

    lines = lzma.decompress(Path(source).read_bytes()).decode().split()
    start = time.process_time()
    for line in lines:
        Chem.MolFromSmiles(line)
    print(f"RDKit's parsing alone: {time.process_time() - start:.1f} s")


def open_index(path):
    start, cpu = time.monotonic(), time.process_time()
    index = gmatch.Index.load(path)
    seconds = f"{time.monotonic() - start:.2f} s ({time.process_time() - cpu:.2f} s of CPU)"
    size = Path(path).stat().st_size / len(index)
    print(f"{len(index):,} molecules: opened in {seconds}, {size:.0f} bytes each")


def each_timed(queries, search):
    search(queries[0])
    answers, seconds = zip(*(timed(search, query) for query in queries), strict=True)
    median, high = map(duration, np.percentile(seconds, [50, 90]))
    return answers, f"median {median}, 90% within {high}"


def search(path, queries):
    index = gmatch.Index.load(path, n_jobs=1)
    exact, times = each_timed(queries, lambda query: index.nearest(query, K))
    assert all(found.complete for found in exact)
    print(f"  exact: {times}; the tenth is a median of {np.median([f[-1][1] for f in exact])} away")
    quick, times = each_timed(queries, lambda query: index.nearest(query, K, shortlist=SHORTLIST))
    hits = [
        distance <= true[-1][1] for true, f in zip(exact, quick, strict=True) for _, distance in f
    ]
    proved = sum(found.complete for found in quick)
    print(
        f"  shortlist: {times}; {sum(hits) / K / len(queries):.1%} found, {proved} proved complete"
    )
    return index, exact


def check(index, queries, answers):
    """Against the exact solver on every graph of the library, with no filter before it."""
    for query, found in zip(queries, answers, strict=False):
        distances = []
        for bucket in index._buckets:
            bounder, every = (
                Bounder(index._packed(query), bucket, gmatch.Costs(), Effort(1)),
                np.arange(len(bucket)),
            )
            distances += bounder.verify(0 * every, every, found[-1][1]).upper.tolist()
        assert found == [(i, distances[i]) for i in np.argsort(distances, kind="stable")[:K]]
    print(f"  a scan of all {len(index):,} agrees on {len(answers)} queries")


def measure(source, path, wheel, checked=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.with_name("queries.smi").exists():
        write_files(wheel, path.parent)
    queries = gmatch.read_graphs(path.with_name("queries.smi"))
    if not path.exists():
        run_apart(build, source, path)
    run_apart(open_index, path)
    index, answers = search(path, queries)
    if checked:
        check(index, queries, answers[:checked])
    found, seconds = timed(index.pairs_within, 0, progress=False)
    print(f"  {len(found):,} pairs of copies: {seconds:.1f} s")


def small(folder, wheel, work, checked):
    parse_alone(source := folder / "molecules/moses_test.smi.xz")
    measure(source, work / "small.gmi", wheel, checked)


def large(wheel, work):
    measure(work / "moses.smi", work / "large.gmi", wheel)


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--wheel", type=Path, default="molsets-0.3.1-py3-none-any.whl")
    arguments.add_argument("--work", type=Path, default="build/moses", help="for the indexes")
    arguments.add_argument("--checked", type=int, default=0, help="queries to check by a full scan")
    run_parts(__doc__, [small, large], arguments)
