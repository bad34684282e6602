import pytest

import gmatch
from gmatch.search import buckets
from tests.graphs import LABELS
from tests.search.helpers import library


@pytest.fixture
def index(monkeypatch):
    """In four shards."""
    monkeypatch.setattr(buckets, "_MOST_GRAPHS", 250)
    return gmatch.Index(library()[0], **LABELS)
