"""Our batched Sinkhorn beside POT's, on the same Riesen-Bunke matrices and iterations.

python -m benchmarks.learned_sinkhorn
"""

from __future__ import annotations

import warnings
from collections.abc import Callable

import numpy as np
import ot
import torch

from benchmarks.timing import best_time
from gmatch.learned.sinkhorn import Blocks, sinkhorn

ITERATIONS = 50
STRENGTH = 0.1
FORBIDDEN = 1e4


def full_matrices(costs: Blocks) -> torch.Tensor:
    count, n, _ = costs.substitute.shape
    off_diagonal = FORBIDDEN * (1 - torch.eye(n))
    top = torch.cat([costs.substitute, costs.delete.diag_embed() + off_diagonal], 2)
    bottom = torch.cat([costs.insert.diag_embed() + off_diagonal, torch.zeros(count, n, n)], 2)
    return torch.cat([top, bottom], 1)


def microseconds(run: Callable[[], object], problems: int) -> float:
    return best_time(run, 2) / problems * 1e6


def compare(n: int, count: int) -> list[float]:
    costs = Blocks(2 * torch.rand(count, n, n), torch.rand(count, n), torch.rand(count, n))
    sizes, matrices = torch.full((count,), n), full_matrices(costs)
    few, ones = matrices[:8].double().numpy(), np.ones(2 * n)

    def ours(matrix: str) -> object:
        return sinkhorn(costs, sizes, sizes, STRENGTH, matrix=matrix, iterations=ITERATIONS)

    def pot_loop(method: str) -> object:
        return [ot.sinkhorn(ones, ones, c, STRENGTH, method, ITERATIONS, stopThr=0) for c in few]

    def pot_batch(method: str) -> object:
        return ot.solve_batch(matrices, STRENGTH, max_iter=ITERATIONS, tol=0, method=method)

    return [
        microseconds(lambda: ours("full"), count),
        microseconds(lambda: ours("cropped"), count),
        microseconds(lambda: pot_batch("log_sinkhorn"), count),
        microseconds(lambda: pot_batch("sinkhorn"), count),
        microseconds(lambda: pot_loop("sinkhorn_log"), len(few)),
        microseconds(lambda: pot_loop("sinkhorn"), len(few)),
    ]


def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    warnings.filterwarnings("ignore", "Sinkhorn did not converge")
    print(f"CPU microseconds for each problem, {ITERATIONS} iterations\n")
    print(
        "| nodes | batch | full | cropped | POT batch, log | POT batch, plain "
        "| POT loop, log | POT loop, plain |"
    )
    print("|---" * 8 + "|")
    for n, count in [(10, 1024), (30, 256), (100, 32), (300, 1)]:
        cells = " | ".join(f"{value:,.0f}" for value in compare(n, count))
        print(f"| {n} | {count} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
