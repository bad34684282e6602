"""Graphs and gains as tensors."""
