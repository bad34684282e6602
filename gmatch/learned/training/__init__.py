"""Labels, losses and the optimisation loop."""
