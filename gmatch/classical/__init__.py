"""Numba kernels on packed arrays. Nothing here knows NetworkX or torch."""
