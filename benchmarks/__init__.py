"""Benchmarks, to be run from the project's root. docs/benchmarks/index.md says how."""
