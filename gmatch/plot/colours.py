"""The colour of each edit, and the legend's keys."""

import math
from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_hex
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from gmatch.plot.drawing import DARK_GREY, GREY
from gmatch.results.edits import Edit

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
_COLOURS = {"sub": "#f0c432", "del": "#e8743b", "ins": "#56b4e9", "rev": "#cc79a7"}
_NAMES = {"sub": "substituted", "del": "deleted", "ins": "inserted", "rev": "reversed"}
#: No shade is near the orange of a deletion, or too dark for black letters.
_SHADES = LinearSegmentedColormap.from_list("cost", ["#f9eda0", _COLOURS["sub"], "#ad961c"])


def cost_shades(edits: Sequence[Edit]) -> ScalarMappable | None:
    """The colours of substitutions, or None if all cost the same."""
    costs = [edit.cost for edit in edits if edit.kind.endswith("sub")]
    if not costs or math.isclose(min(costs), max(costs)):
        return None
    return ScalarMappable(Normalize(0, max(filter(math.isfinite, costs)) or 1), _SHADES)


def colour_of(edit: Edit | None, shades: ScalarMappable | None) -> str:
    if edit is None:
        return GREY
    if shades and edit.kind.endswith("sub"):
        return to_hex(_SHADES(min(edit.cost / shades.get_clim()[1], 1.0)))
    return _COLOURS[edit.kind[5:]]


def legend_keys(edits: Sequence[Edit], has_stubs: bool) -> list[Artist]:
    has_reversal = any(edit.kind == "edge_rev" for edit in edits)
    verbs = [verb for verb in _NAMES if verb != "rev" or has_reversal]
    keys: list[Artist] = [Patch(color=GREY, label="kept")]
    keys += (Patch(color=_COLOURS[verb], label=_NAMES[verb]) for verb in verbs)
    if has_stubs:
        keys.append(Line2D([], [], linestyle=":", color=DARK_GREY, label="+n more edges"))
    return keys
