"""How large a drawing wants to be, and how it is fitted into an `Axes`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from gmatch.plot.drawing import NODE_SIZE, Places, as_points, usual_gap
from gmatch.support.arrays import Floats

#: Of a panel, in points. The two limits bound the memory that its pixels take.
_USUAL_SIZE, _LONGEST_SIDE, _LARGEST_AREA = (340, 270), 120 * 72, 900 * 72**2
#: A layout of few nodes is enlarged no further than this.
_MOST_ZOOM = 1.5
#: In points. With coordinates, a panel's side is at most this times the root of its nodes' number.
_SIDE_FOR_A_NODE = 120


@dataclass(frozen=True)
class Frame:
    """A rectangle around some places, in their units, and a `margin` in points on each side."""

    centre: Floats
    span: Floats
    margin: Floats
    #: In points to a unit: what leaves room for the labels, and the most that looks well.
    wanted_scale: float
    most_scale: float

    @classmethod
    def of(cls, places: Sequence[Places], boxes: Iterable[Floats], are_points: bool) -> "Frame":
        """Places that are not in points are the user's coordinates, in any unit."""
        points, sizes = as_points(*places), np.array([(NODE_SIZE, NODE_SIZE), *boxes])
        low, high = (points.min(0), points.max(0)) if len(points) else np.zeros((2, 2))
        rectangle = (low + high) / 2, high - low, sizes.max(0) / 2 + 0.8 * NODE_SIZE
        if are_points or (low == high).all():
            return cls(*rectangle, 1.0, _MOST_ZOOM)
        # A few nodes that nearly coincide must not blow a small drawing up.
        most = _SIDE_FOR_A_NODE * (len(points) / len(places)) ** 0.5 / (high - low).max()
        return cls(*rectangle, min(sizes.max(1).mean() / usual_gap(places), most), np.inf)

    def wanted_size(self) -> Floats:
        """In points."""
        size = self.span * self.wanted_scale + 2 * self.margin
        size *= min(1, _LONGEST_SIDE / size.max(), (_LARGEST_AREA / size.prod()) ** 0.5)
        return np.maximum(size, _USUAL_SIZE)

    def scale_in(self, room: Floats) -> float:
        """The points to a unit at which it fits in so many points."""
        inner, spreads = np.maximum(room - 2 * self.margin, room / 2), self.span > 0
        return float((inner[spreads] / self.span[spreads]).min(initial=self.most_scale))

    def fill(self, axes: Axes, scale: float | None = None) -> float:
        """Centre it in the axes, with both directions at one scale, which is returned."""
        room = room_in(axes)
        scale = scale or self.scale_in(room)
        low, high = self.centre - room / scale / 2, self.centre + room / scale / 2
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
        axes.set_axis_off()
        return scale


def with_rows_apart(places: list[Places], given: Sequence[Axes]) -> list[Places]:
    """Layers that must shrink to the width of a user's axes keep what height there is room for."""
    points = as_points(*places)
    if not len(points) or not (span := np.ptp(points, axis=0)).all():
        return places
    # The rest of the height is for the caption, and in a single axes for the other graph.
    room = room_in(given[0]) * (1, 0.25 if len(given) == 1 else 0.6)
    across, down = room / span
    stretch = max(min(down, 1) / across, 1)
    return [{node: at * (1, stretch) for node, at in each.items()} for each in places]


def room_in(axes: Axes) -> Floats:
    """Its width and height in points."""
    pixels: Floats = np.multiply(axes.get_position(original=True).size, axes.figure.bbox.size)
    return pixels * 72 / axes.figure.dpi
