"""Writing labels so that none lies on another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from gmatch.plot.texts import FONT_SIZE, PLAIN, text_box
from gmatch.support.arrays import FloatMatrix, Floats

#: In order of preference: a font size, and whether the label of a node may step aside.
_ATTEMPTS = (FONT_SIZE, False), (7, False), (FONT_SIZE, True), (7, True), (6, True)
#: In units of the text's own width and height.
_STEPS = np.array([(0, 0), (0, 1.05), (0, -1.05), (1.05, 0), (-1.05, 0)])


class Inscription(NamedTuple):
    """A text that lies `shift` points from the place `at`. The lowest `rank` gets room first."""

    text: str
    at: Floats
    shift: Floats
    ink: str
    rank: int


def write(axes: Axes, inscriptions: Sequence[Inscription], scale: float) -> int:
    """Write those that fit, at `scale` points to a unit, and return how many do not."""
    boxes = np.array([text_box(each.text) for each in inscriptions])
    for size, may_all_step in _ATTEMPTS:
        shifts = _shifts(inscriptions, boxes * size / FONT_SIZE, scale, may_all_step)
        if len(shifts) == len(inscriptions):
            break
    style = {"size": size, "ha": "center", "va": "center", "zorder": 4, **PLAIN}
    for i, shift in sorted(shifts.items()):
        text, at, _, ink, _ = inscriptions[i]
        if shift.any():
            axes.annotate(text, tuple(at), tuple(shift), textcoords="offset points", c=ink, **style)
        else:
            axes.text(at[0], at[1], text, c=ink, **style)
    return len(inscriptions) - len(shifts)


def _shifts(
    inscriptions: Sequence[Inscription], boxes: FloatMatrix, scale: float, may_all_step: bool
) -> dict[int, Floats]:
    """By position, for those that find room."""
    shifts: dict[int, Floats] = {}
    centres, taken = np.empty_like(boxes), np.empty_like(boxes)
    nodes = np.array([each.at for each in inscriptions if not each.shift.any()]) * scale
    for i in sorted(range(len(boxes)), key=lambda i: inscriptions[i].rank):
        each, count = inscriptions[i], len(shifts)
        for step in _STEPS if may_all_step or each.shift.any() else _STEPS[:1]:
            shift = each.shift + step * boxes[i]
            centre = each.at * scale + shift
            if step.any() and not each.shift.any() and _is_nearer_another(centre, shift, nodes):
                continue
            if not (2 * np.abs(centres[:count] - centre) < taken[:count] + boxes[i]).all(1).any():
                shifts[i], centres[count], taken[count] = shift, centre, boxes[i]
                break
    return shifts


def _is_nearer_another(centre: Floats, shift: Floats, nodes: FloatMatrix) -> bool:
    """A label that stepped so far from its own node would be read as the other's."""
    return bool(np.hypot(*(nodes - centre).T).min() < 0.99 * np.hypot(*shift))
