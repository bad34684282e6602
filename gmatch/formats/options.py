"""The keywords of `read_graphs`, which settle what a file leaves open."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    directed: bool = False
    delimiter: str | None = None

    def __post_init__(self) -> None:
        mark = self.delimiter
        if mark is not None and (not isinstance(mark, str) or len(mark) != 1 or mark in '"\r\n'):
            raise ValueError(f"delimiter must be one character, such as ';', not {mark!r}")


DEFAULTS = ReadOptions()
