"""Writing files so that a crash or a full disk leaves the old content whole."""

import os
import uuid
import zlib
from pathlib import Path
from typing import Any

#: Unfinished files start with a dot, which hides them from readers of a Parquet folder.
UNFINISHED = ".*.unfinished"


def write_atomically(path: Path, *content: Any, tidies: bool = False) -> None:
    """`content` is bytes, in pieces. `tidies` first removes what killed writers of `path` left."""
    pattern = UNFINISHED.replace("*", f"{zlib.crc32(os.fsencode(path.name)):08x}-*")
    unfinished = path.with_name(pattern.replace("*", uuid.uuid4().hex))
    try:
        for left in path.parent.glob(pattern) if tidies else ():
            left.unlink(missing_ok=True)
        with unfinished.open("wb") as file:
            file.writelines(content)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    except OSError as error:
        reason = f"cannot write {path}: {error.strerror or error}. What was written before is kept"
        raise OSError(error.errno, reason) from error
    finally:
        unfinished.unlink(missing_ok=True)
