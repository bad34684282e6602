"""Molecule files, through RDKit."""
