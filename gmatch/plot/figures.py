"""The figure that a picture is drawn in: a new one, or that of the user's `ax`."""

from functools import partial
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure


def new_figure(inches: tuple[float, float], layout: str = "constrained") -> Figure:
    """Known to pyplot, so that `plt.show()` shows it."""
    return plt.figure(figsize=inches, layout=layout)


def axes_for(ax: Axes | None, inches: tuple[float, float]) -> Axes:
    if ax is not None and not isinstance(ax, Axes):
        raise TypeError(f"ax must be a matplotlib Axes, not a {type(ax).__name__}")
    return new_figure(inches).add_subplot() if ax is None else ax


def finished(axes: Axes) -> Figure:
    """The whole figure, to be returned.

    A notebook shows a cell's value, and then each figure that pyplot still holds. IPython asks
    a value for this method as it shows it, which is the moment to leave pyplot.
    """
    figure: Any = axes.figure.figure  # The first may be a subfigure.
    figure._repr_mimebundle_ = partial(_leave_pyplot, figure)
    return figure


def _leave_pyplot(figure: Figure, **_formats: Any) -> dict[str, Any]:
    if plt.get_backend().endswith("inline"):  # Any other would lose its window or widget.
        plt.close(figure)
    return {}
