"""Good maps without a proof: one assignment, greedy growth and annealing."""
