"""Where the two panels of a match go, with its heading, legend and colour bar."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.lines import Line2D

from gmatch.plot.drawing import GREY
from gmatch.plot.figures import new_figure
from gmatch.plot.framing import Frame, room_in
from gmatch.plot.texts import PLAIN
from gmatch.support.arrays import Floats

#: In points: the bands for the heading, a panel's name, the legend and the colour bar.
_HEADING, _NAME, _LEGEND, _BAR = 26, 22, 64, 72
#: In points: the widest panel that has the other beside it, whatever its height.
_WIDEST_BESIDE = 560
#: In points, in a user's axes: a line of the caption, one of its letters, and a key's width.
_LINE, _LETTER, _KEY = 12, 4.6, 85
_BAR_LABEL = "cost of a substitution"


def checked_axes(ax: Any) -> list[Axes]:
    """None, one or two."""
    given = list(ax.flat) if isinstance(ax, np.ndarray) else ax
    given = [] if ax is None else list(given) if isinstance(given, list | tuple) else [given]
    if not all(isinstance(each, Axes) for each in given):
        raise TypeError(f"ax must be a matplotlib Axes or a pair of them, not {type(ax).__name__}")
    if ax is not None and len(given) not in (1, 2):
        raise ValueError(f"ax must be one Axes or two, not {len(given)}")
    return given[:1] if len(given) == 2 and given[0] is given[1] else given


class Caption(NamedTuple):
    heading: str
    keys: Sequence[Artist]
    notes: list[str]


class Stage:
    """The `axes` of each graph, the `shifts` to add to its places, and the `scale` of both.

    Both graphs lie within `frame`. They are drawn in the `given` axes, or in a new figure.
    """

    def __init__(
        self, given: list[Axes], frame: Frame, shades: ScalarMappable | None, caption: Caption
    ) -> None:
        self._given, self._frame, self._caption = given, frame, caption
        if given and shades:
            given[0].figure.colorbar(shades, ax=given, label=_BAR_LABEL, shrink=0.8, fraction=0.05)
        self.axes = (given * 2)[:2] or _new_panels(frame.wanted_size(), shades)
        foot = np.array([0, self._caption_height() if given else 0])
        room = np.minimum(*map(room_in, self.axes))
        room = np.maximum(room - foot, room / 2)
        self.scale, self.shifts = frame.scale_in(room), np.zeros((2, 2))
        offset = -foot / 2
        if len(given) == 1:
            offset += (self._halve(room) + np.array([0, _NAME])) / 2
        for axes in self.axes:
            replace(frame, centre=frame.centre + offset / self.scale).fill(axes, self.scale)

    def _halve(self, room: Floats) -> Floats:
        """Beside or above each other, whichever is larger. Returns G2's shift in points."""
        beside, above = (
            self._frame.scale_in(np.maximum(room / halves - (0, _NAME), 1))
            for halves in ((2, 1), (1, 2))
        )
        self.scale, step = max(beside, above), room * ((0.5, 0) if beside >= above else (0, -0.5))
        self.shifts[1] = step / self.scale
        return step

    def _columns(self) -> int:
        return int(np.clip(room_in(self.axes[0])[0] // _KEY, 1, len(self._caption.keys)))

    def _lines(self, more_notes: list[str]) -> list[str]:
        """Two axes have no title in common, so there the heading is among the notes."""
        notes = [self._caption.heading] * (len(self._given) == 2) + self._caption.notes + more_notes
        width = room_in(self.axes[1])[0] if self._given else np.inf
        letters = int(np.clip(width / _LETTER, 20, 1000))
        return [line for note in notes for line in textwrap.wrap(note, letters)]

    def _caption_height(self) -> float:
        """It lies within a user's axes, as there may be no room below. A line is spare."""
        counts = math.ceil(len(self._caption.keys) / self._columns()), len(self._lines([])) + 1
        return _LINE * (max(counts) if len(self._given) == 2 else sum(counts))

    def name(self, side: int, name: str) -> None:
        if len(self._given) != 1:
            self.axes[side].set_title(name, **PLAIN)
            return
        frame = self._frame
        top = frame.centre + self.shifts[side] + (0, frame.span[1] / 2)
        style = {"textcoords": "offset points", "ha": "center", "annotation_clip": False, **PLAIN}
        self.axes[side].annotate(name, tuple(top), (0, frame.margin[1]), **style)

    def explain(self, more_notes: list[str]) -> None:
        """Write the caption. Of a user's figure, only `ax` changes."""
        (first, second), (heading, keys, _) = self.axes, self._caption
        notes = "\n".join(self._lines(more_notes))
        style: dict[str, Any] = {"handles": keys, "frameon": False, "loc": "lower center"}
        if not self._given:
            figure = first.figure
            figure.suptitle(heading, y=1 - 6 / (figure.bbox.height * 72 / figure.dpi))
            legend = figure.legend(title=notes, title_fontsize=9, ncols=len(keys), **style)
        else:
            style |= {"fontsize": 8, "title_fontsize": 8, "borderaxespad": 0}
            legend = first.legend(title=notes * (first is second), ncols=self._columns(), **style)
            if first is second:
                first.set_title(heading)
            else:
                second.text(
                    0.5, 0, notes, transform=second.transAxes, size=8, ha="center", va="bottom"
                )
        legend.get_title().set_multialignment("center")


def _new_panels(size: Floats, shades: ScalarMappable | None) -> list[Axes]:
    """Placed by hand, as the room for the labels must be known before they are written."""
    width, height = size
    is_stacked = width > max(_WIDEST_BESIDE, 1.4 * height)
    step = np.array([0, -height - _NAME] if is_stacked else [width, 0])
    panels = size + np.abs(step)
    whole = panels + np.array([_BAR * bool(shades), _HEADING + _NAME + _LEGEND])
    figure = new_figure(tuple(whole / 72), layout="none")

    def add(corner: Any, sides: Any) -> Axes:
        return figure.add_axes((*np.divide(corner, whole), *np.divide(sides, whole)))

    top_left = np.array([0, _LEGEND + panels[1] - height])
    axes = [add(top_left, size), add(top_left + step, size)]
    start = top_left + ((0, 0) if is_stacked else (width, 0))
    ends = np.array([start, start + ((width, 0) if is_stacked else (0, height))]) / whole
    figure.add_artist(Line2D(*ends.T, color=GREY, linewidth=0.5))
    if shades:
        bar = add((panels[0] + 6, _LEGEND + panels[1] / 2 - 100), (10, 200))
        figure.colorbar(shades, cax=bar, label=_BAR_LABEL)
    return axes
