"""Loaders for the suites that docs/benchmarks/data.md lists, and judges of answers.

The judges use nothing of gmatch, so that they can check it.
"""
