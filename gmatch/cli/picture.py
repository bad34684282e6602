"""The files that `--plot` writes."""

import io
from pathlib import Path
from typing import Any

import click

from gmatch.cli.inputs import check_writable
from gmatch.support.atomic_files import write_atomically

_SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg", ".eps")


def check_picture(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        endings = ", ".join(_SUFFIXES)
        raise click.BadParameter(f"the name must end in one of {endings}.", param_hint="'--plot'")
    import gmatch.plot  # noqa: F401  A missing extra should fail before the work.

    check_writable(path)


def write_picture(path: Path, *pair_and_match: Any, **options: Any) -> None:
    from matplotlib import pyplot

    from gmatch import plot

    figure, content = plot.match(*pair_and_match, **options), io.BytesIO()
    figure.savefig(content, format=path.suffix[1:].lower(), dpi=150)
    pyplot.close(figure)
    write_atomically(path, content.getbuffer())


def check_drawing(path: Path) -> None:
    """As `check_picture`, for one of molecules."""
    if path.suffix.lower() not in (".png", ".svg"):
        raise click.BadParameter("the name must end in .png or .svg.", param_hint="'--plot'")
    check_writable(path)


def write_drawing(path: Path, *subjects: Any, **options: Any) -> None:
    from gmatch import chem

    is_svg, content = path.suffix.lower() == ".svg", io.BytesIO()
    drawing = chem.draw(*subjects, svg=is_svg, **options)
    if is_svg:
        content.write(drawing.encode())
    else:
        drawing.save(content, "png")
    write_atomically(path, content.getbuffer())
