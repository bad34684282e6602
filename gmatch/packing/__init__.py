"""From NetworkX graphs and `Costs` to the arrays that the kernels see."""
