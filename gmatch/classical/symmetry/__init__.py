"""Twins, automorphisms and copies."""
