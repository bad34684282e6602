"""Learning plain `Costs`: the engine finds maps, and the costs are fitted to them, in turn."""
