"""Soft matchings: Sinkhorn's algorithm in its dense, sparse and running forms, and rounding."""
