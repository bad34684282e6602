"""Exact similarity search over a collection of graphs."""
