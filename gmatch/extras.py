"""Optional dependencies."""

import importlib
from types import ModuleType


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or say which of gmatch's extras installs it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(
            f"this needs {error.name or module}, which comes with gmatch's {extra!r} extra. "
            f'In a clone of gmatch, run: pip install -c constraints.txt ".[{extra}]"'
        ) from error
