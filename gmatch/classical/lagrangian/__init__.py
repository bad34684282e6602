"""The Lagrangian bound: its relaxation, its certificates, and branching on them."""
