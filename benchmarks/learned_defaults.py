"""What `train` gives with its defaults, from 4,000 labelled pairs of MUTAG."""

import time

import torch

import gmatch
from benchmarks.running import parser, run_parts
from benchmarks.suites.ged import (
    LABELS,
)
from benchmarks.timing import (
    best_time,
)
from gmatch.learned import evaluate, shipped_model, train

TRAINING_PAIRS = 4000
RUNS = {"defaults": {}, "gdn": {"matcher": "gdn"}}


def labelled(folder, seed):
    """Four fifths of the graphs are for training. The test has every pair of the rest."""
    graphs = gmatch.read_graphs(folder / "files/MUTAG")
    sides = gmatch.split_graphs(graphs, (0.8, 0.2), seed=seed, **LABELS)
    training, test = ([graphs[position] for position in side] for side in sides)
    options = {"method": "exact", "n_jobs": 1, "progress": False, "seed": seed, **LABELS}
    return (
        gmatch.label_pairs(training, n_pairs=TRAINING_PAIRS, **options),
        gmatch.label_pairs(test, **options),
    )


def report(name, model, seconds, test):
    pairs = [(test.graphs[a], test.graphs[b]) for a, b in zip(test.first, test.second, strict=True)]
    options = {"method": "learned", "model": model, "n_jobs": 1, "progress": False, **LABELS}
    calls = [lambda: model.predict(pairs, **LABELS)]
    for effort in (0, 1) if model.network.architecture.matcher == "unrolled" else (None,):
        calls.append(lambda e=effort: gmatch.paired(*zip(*pairs, strict=True), effort=e, **options))
    cells = [
        f"{evaluate(call(), test, baselines=False).mae:.2f} | "
        f"{best_time(call, 1) / len(pairs) * 1e6:,.0f}"
        for call in calls
    ]
    if len(cells) == 2:  # It has no effort to set.
        cells.insert(1, "|")
    print(f"| {name} | {seconds:.0f} | {' | '.join(cells)} |", flush=True)


def mutag(folder, seed):
    training, test = labelled(folder, seed)
    train(training[:1], epochs=1, device="cpu")  # Compiles, if that is still to do.
    ways = "`predict`", "`ged`, `effort=0`", "`ged`"
    print("| model | training CPU s | " + " | ".join(f"MAE of {way} | µs" for way in ways) + " |")
    print("|---" * 8 + "|")
    report("shipped", shipped_model(), 0, test)
    for name in RUNS:
        start = time.process_time()
        model = train(training, device="cpu", seed=seed, **RUNS[name])
        report(name, model, time.process_time() - start, test)


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--seed", type=int, default=0)
    torch.set_num_threads(1)
    run_parts(__doc__, [mutag], arguments)
