"""Writing files so that a crash or a full disk leaves the old content whole."""

import os
import uuid
from pathlib import Path

#: Unfinished files start with a dot, which hides them from readers of a Parquet folder.
UNFINISHED = ".*.unfinished"


def write_atomically(path: Path, content: bytes | memoryview) -> None:
    unfinished = path.with_name(UNFINISHED.replace("*", uuid.uuid4().hex))
    try:
        with unfinished.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    except OSError as error:
        reason = f"cannot write {path}: {error.strerror or error}. What was written before is kept"
        raise OSError(error.errno, reason) from error
    finally:
        unfinished.unlink(missing_ok=True)
