"""Linear assignment, dense and sparse."""
