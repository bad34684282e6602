from functools import partial

import pytest
from hypothesis import settings

from gmatch.solving import methods

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def relaxation_only(monkeypatch):
    """Make "exact" find its whole proof by the Lagrangian search."""
    worker = partial(methods._search, methods._EXACT._replace(relaxation_only=True))
    forced = methods.METHODS["exact"]._replace(make_worker=worker)
    monkeypatch.setitem(methods.METHODS, "exact", forced)
