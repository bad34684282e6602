"""Benchmarks, to be run from the project's root. docs/benchmarks/index.md says how."""

import os

# Idle threads of BLAS would count as CPU time.
os.environ.setdefault("OMP_NUM_THREADS", "1")
