"""Writing files so that a crash or a full disk leaves the old content whole."""

import os
import sys
import uuid
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, BinaryIO

#: Unfinished files start with a dot, which hides them from readers of a Parquet folder.
UNFINISHED = ".*.unfinished"
#: As in PNG, these bytes show when a transfer has treated the file as text.
INDEX_SIGNATURE = b"\x89gmatch index\r\n\x1a"


def is_index_file(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(INDEX_SIGNATURE) - 3) == INDEX_SIGNATURE[:-3]


def write_atomically(path: Path, *content: Any, tidies: bool = False) -> None:
    """`content` is bytes, in pieces. `tidies` first removes what killed writers of `path` left."""
    pattern = UNFINISHED.replace("*", f"{zlib.crc32(os.fsencode(path.name)):08x}-*")
    unfinished = path.with_name(pattern.replace("*", uuid.uuid4().hex))
    try:
        path.parent.stat()  # A lock would make a missing folder.
        for left in path.parent.glob(pattern) if tidies else ():
            with suppress(OSError), _claim(left) as is_abandoned:
                if is_abandoned:
                    left.unlink()
        with _claim(unfinished) if tidies else nullcontext():
            with _successor(path, unfinished) as file:
                file.writelines(content)
                file.flush()
                os.fsync(file.fileno())
            unfinished.replace(path)
    except OSError as error:
        reason = f"cannot write {path}: {error.strerror or error}. What was written before is kept"
        raise OSError(error.errno, reason) from error
    finally:
        unfinished.unlink(missing_ok=True)


@contextmanager
def _claim(unfinished: Path) -> Iterator[bool]:
    """Whether its lock could be had. A writer holds that until it is done, or is killed."""
    from filelock import FileLock  # Slow to import.

    lock, is_held = unfinished.with_suffix(".lock"), False
    with ExitStack() as stack:
        # A live writer has it, or the file system has no locks.
        with suppress(OSError, NotImplementedError):
            held = FileLock(lock, timeout=0)
            held.acquire()
            stack.callback(_remove, lock)
            stack.callback(held.release)
            is_held = True
        yield is_held


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


@contextmanager
def _successor(path: Path, unfinished: Path) -> Iterator[BinaryIO]:
    """A new file with the permissions of `path`, and its group and owner where that is allowed."""
    old = path.stat() if path.is_file() else None
    mode = 0o666 if old is None else 0o600  # Whoever opened it now could read all that follows.
    with open(unfinished, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        if old is not None and sys.platform != "win32":
            with suppress(OSError):
                os.fchown(file.fileno(), -1, old.st_gid)
                os.fchown(file.fileno(), old.st_uid, -1)
            kept = old.st_mode & 0o777
            if os.fstat(file.fileno()).st_gid != old.st_gid:  # Another group gets what anyone has.
                kept = kept & 0o707 | (kept & 0o007) << 3
            with suppress(OSError):  # Some file systems have no permissions.
                os.fchmod(file.fileno(), kept)
        yield file
