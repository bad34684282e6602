import pytest

import gmatch
from tests.formats.samples import save


@pytest.fixture
def read(tmp_path):
    """Save one file and read it."""

    def saved_and_read(name, content, **options):
        return gmatch.read_graphs(save(tmp_path, {name: content}) / name, **options)

    return saved_and_read


@pytest.fixture
def refused(read):
    """Check that a file's error has its name, the line and the reason."""

    def check(name, content, line, reason, **options):
        with pytest.raises(gmatch.GraphFileError) as caught:
            read(name, content, **options)
        _, place, rest = str(caught.value).partition(
            f"{name}, line {line}:" if line else f"{name}:"
        )
        assert place, caught.value
        assert reason in rest

    return check
