"""Without the extras the core works, and each is named where it is needed."""

import json
import shutil
import subprocess
import sys
import tomllib

import pytest

from gmatch.support.extras import require
from tests.processes import ROOT, run

#: "dask" is absent: its only use is for a Client, which takes Dask to make.
NEEDS = {
    "gmatch.learned": "learned",
    "gmatch.ged(g, g, 'learned', model='file')": "learned",
    "gmatch.label_pairs([g, g]).dataset()": "learned",
    "gmatch.label_pairs([g, g]).loader()": "learned",
    "command('train . --out model')": "learned",
    "command('evaluate . --method local')": "learned",
    "gmatch.ged(g, g, 'bipartite', solver='lapjv')": "lapjv",
    "gmatch.label_pairs([g, g]).to_pandas()": "pandas",
    "gmatch.plot": "plot",
    "command('ged a.edges a.edges --plot a.png')": "plot",
    "gmatch.read_graphs('a.smi')": "rdkit",
    "command('pairwise a.smi')": "rdkit",
    "gmatch.chem": "rdkit",
    "command('mces a.smi')": "rdkit",
    "gmatch.smatch('(a / b)', '(a / b)')": "amr",
    "gmatch.sklearn": "sklearn",
}
WORKS = {
    "gmatch.ged(g, nx.cycle_graph(3))": "1.0",
    "nx.graph_edit_distance(g, g, backend='gmatch')": "0.0",
    "gmatch.smatch(*[[('a', ':instance', 'b')]] * 2).f1": "1.0",
    "command('ged a.edges a.edges')": "0\n",
    "gmatch.pairwise([g, nx.star_graph(3)], method='learned')[0, 1]": "2.0",
    "command('ged a.edges a.edges --method learned')": "0\n",
    "command('label a.edges a.edges --out labels')": "graphs: 2\npairs: 1\nexact: 1\n",
    "len(runpy.run_path('main_job.py')['labels'])": "3000",
}
SCRIPT = """
import contextlib, json, runpy, sys
blocked = "dask distributed lapjv matplotlib pandas penman rdkit sklearn torch torch_geometric"

class Blocker:
    def find_spec(self, name, *_):
        if name in blocked.split():
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)

sys.meta_path.insert(0, Blocker())
import networkx as nx, gmatch
from click.testing import CliRunner
from gmatch.cli.commands import main

def command(line):
    return CliRunner().invoke(main, line, catch_exceptions=False).output

g, outcomes = nx.path_graph(3), {}
for call in sys.argv[1:]:
    try:
        with contextlib.redirect_stdout(None):
            outcomes[call] = str(eval(call))
    except ImportError as error:
        outcomes[call] = str(error)
print(json.dumps(outcomes))
"""


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """What each call gives in a process that can import no extra."""
    folder = tmp_path_factory.mktemp("bare")
    (folder / "a.edges").write_text("0 1\n")
    (folder / "a.smi").write_text("CCO\n")
    shutil.copy(ROOT / "examples/main_job.py", folder)  # The README's first command runs it.
    command = [sys.executable, "-c", SCRIPT, *NEEDS, *WORKS]
    return json.loads(subprocess.check_output(command, cwd=folder))


@pytest.mark.parametrize(("call", "extra"), NEEDS.items())
def test_a_missing_extra_is_named(outcomes, call, extra):
    assert f"gmatch-ged[{extra}]" in outcomes[call]
    assert "pip install" in outcomes[call]


@pytest.mark.parametrize(("call", "result"), WORKS.items())
def test_the_core_needs_no_extra(outcomes, call, result):
    assert outcomes[call] == result


def test_every_extra_is_covered():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    others = "dask", "dev", "peers"
    assert {*project["project"]["optional-dependencies"]} == {*NEEDS.values(), *others}


def test_the_tests_that_need_torch_are_reported_as_skipped_without_it():
    report = run("""
        import sys, pytest
        sys.modules["torch"] = None
        pytest.main(["tests/learned", "-q", "-rs", "-p", "no:cacheprovider"])
    """)
    assert 'test_training.py:1: the extra "learned" is not installed' in report
    assert "error" not in report.splitlines()[-1]


def test_the_error_names_the_package():
    with pytest.raises(ModuleNotFoundError, match="needs no_such_package, which") as caught:
        require("no_such_package.part", "plot")
    assert caught.value.name == "no_such_package"
