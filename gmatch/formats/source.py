"""One file being read: its bytes, its lines, and errors that say where."""

import gzip
import io
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from gmatch.formats.options import DEFAULTS, ReadOptions

MOST_BYTES = 256 * 2**20
MOST_DEPTH = 50
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|([\[{])|([\]}])')
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")
_NUMBER = re.compile(r"[-+]?([0-9]++\.?[0-9]*+|\.[0-9]+)([eE][-+]?[0-9]+)?")


class GraphFileError(ValueError):
    """A graph file is broken, ambiguous or past a limit.

    It is a `ValueError`. The message names the file and, where the fault has one, the line. For
    an ambiguous file it also says what settles the doubt.

    Args:
        *args: The message, as for any exception.

    Example:
        >>> import pathlib, tempfile, gmatch
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "roads.edges")
        ...     _ = path.write_text("Bern Thun\\nSpiez\\n")
        ...     try:
        ...         gmatch.read_graphs(path)
        ...     except gmatch.GraphFileError as error:
        ...         print(str(error).removeprefix(folder)[1:])
        roads.edges, line 2: an edge needs two ends, not ['Spiez']
    """


class Source:
    def __init__(self, path: Path, options: ReadOptions = DEFAULTS) -> None:
        self.path, self.options, self.directed = path, options, options.directed
        self.is_gzipped = path.suffix.lower() == ".gz"
        inner = path.with_suffix("") if self.is_gzipped else path
        self.stem, self.suffix = inner.stem, inner.suffix.lower()

    def error(self, reason: str, line: int | None = None) -> GraphFileError:
        return GraphFileError(f"{self.path}{f', line {line}' if line else ''}: {reason:.500}")

    @contextmanager
    def errors_named(self, kind: str) -> Iterator[None]:
        """Around another library's parser, which raises whatever a broken file leads it into."""
        try:
            yield
        except (GraphFileError, MemoryError):
            raise
        except Exception as error:
            raise self.error(f"it is not valid {kind} ({type(error).__name__}: {error})") from error

    @cached_property
    def content(self) -> bytes:
        too_large = self.error(f"it holds more than the limit of {MOST_BYTES >> 20} MiB; split it")
        if self.path.stat().st_size > MOST_BYTES:
            raise too_large
        try:
            with (gzip.open if self.is_gzipped else open)(self.path, "rb") as file:
                content = file.read(MOST_BYTES + 1)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise self.error(f"it is not a whole gzip file ({error})") from error
        if len(content) > MOST_BYTES:
            raise too_large
        return content

    @cached_property
    def text(self) -> str:
        try:
            text = self.content.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise self.error("it is not UTF-8 text; save it as UTF-8", line) from error
        # UTF-16 can pass for UTF-8, but for its zeros.
        if (at := text.find("\0")) >= 0:
            raise self.error("it is not UTF-8 text; save it as UTF-8", text.count("\n", 0, at) + 1)
        return text.replace("\n\ufeff", "\n")  # Joined files each bring their byte-order mark.

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line's number and stripped text, but for blank lines and comments."""
        for number, line in enumerate(io.StringIO(self.text, newline=None), 1):
            if (line := line.strip()) and line[0] not in "#%":
                yield number, line

    def check_brackets(self, text: str | None = None) -> None:
        text, depth = self.text if text is None else text, 0
        for found in _STRING_OR_BRACKET.finditer(text):
            depth += bool(found[1]) - bool(found[2])
            if depth > MOST_DEPTH:
                line = text.count("\n", 0, found.start()) + 1
                raise self.error(f"brackets nest deeper than the limit of {MOST_DEPTH}", line)


def plain_or_gzipped(path: Path) -> Path:
    """The file that another one names, which may have been gzipped since."""
    gzipped = Path(f"{path}.gz")
    return gzipped if not os.path.isfile(path) and os.path.isfile(gzipped) else path


def integer_or_text(word: str) -> int | str:
    """An integer only if it would be written back the same, so "007" stays text."""
    return int(word) if _INTEGER.fullmatch(word) else word


def is_number(word: str) -> bool:
    return _NUMBER.fullmatch(word) is not None
