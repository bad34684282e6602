"""What can only be seen from a new process."""

import os
import shutil
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import gmatch

ROOT = Path(gmatch.__file__).parent.parent


def run(code, folder=ROOT, **environment):
    command = [sys.executable, "-c", textwrap.dedent(code)]
    done = subprocess.run(
        command, cwd=folder, env={**os.environ, **environment}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_importing_loads_nothing_heavy():
    heavy = "{'torch', 'torch_geometric', 'pyarrow', 'dask', 'scipy.optimize'}"
    assert run(f"import sys, gmatch; print({heavy} & set(sys.modules))") == "set()\n"


@pytest.mark.parametrize(
    ("module", "options", "extra"),
    [("torch", "'learned'", "learned"), ("lapjv", "'bipartite', solver='lapjv'", "lapjv")],
)
def test_a_missing_extra_says_how_to_install_it(module, options, extra):
    code = f"""
        import sys
        sys.modules[{module!r}] = None
        import gmatch, networkx as nx
        try:
            gmatch.ged(nx.Graph(), nx.Graph(), {options})
        except ImportError as error:
            print(error)
    """
    assert f'pip install -c constraints.txt ".[{extra}]"' in run(code)


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize(
    "call",
    ["ged(g, h, 'exact')", "pairwise([g, h] * 3, method='exact')", "Index([g]).nearest(h)"],
)
def test_ctrl_c_stops_a_search_that_would_never_end(call):
    code = f"""
        import os, signal, threading, gmatch, networkx as nx
        signal.signal(signal.SIGINT, signal.default_int_handler)
        gmatch.Index([nx.path_graph(3)]).nearest(nx.cycle_graph(3))
        g, h = nx.gnp_random_graph(60, 0.5, 1), nx.gnp_random_graph(60, 0.5, 2)
        threading.Timer(0.3, os.kill, [os.getpid(), {signal.SIGINT.value}]).start()
        try:
            gmatch.{call}
        except KeyboardInterrupt:
            print([t.name for t in threading.enumerate() if t.name.startswith("gmatch")])
    """
    assert run(code) == "[]\n"


def test_editing_a_callee_invalidates_the_cached_caller(tmp_path):
    shutil.copy(ROOT / "gmatch/classical/jit.py", tmp_path)
    caller = (
        "from jit import kernel\nfrom callee import inner\n@kernel\ndef outer(): return inner()"
    )
    (tmp_path / "caller.py").write_text(caller)
    show = "import caller; print(caller.outer(), len(caller.outer.stats.cache_hits))"
    outputs = []
    for value in 1, 1, 22:
        (tmp_path / "callee.py").write_text(
            f"from jit import step\n@step\ndef inner(): return {value}"
        )
        outputs.append(run(show, tmp_path).split())
    assert outputs == [["1", "0"], ["1", "1"], ["22", "0"]]


def test_kernels_work_where_no_cache_can_be_written():
    code = """
        from gmatch.classical.budget import claim
        import numpy
        print(claim(numpy.array([4]), 1), claim.stats.cache_path)
    """
    # This locator applies only inside IPython, so Numba finds no folder at all.
    assert run(code, NUMBA_CACHE_LOCATOR_CLASSES="IPythonCacheLocator") == "4 None\n"
