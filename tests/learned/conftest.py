import pytest

try:
    import torch
    import torch_geometric  # noqa: F401
except ImportError:
    collect_ignore_glob = ["*.py"]


@pytest.fixture(autouse=True)
def _seeded_on_one_thread():
    """Tensors this small only lose by threads."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    yield
    torch.set_num_threads(threads)
