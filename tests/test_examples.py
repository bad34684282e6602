import re
import runpy
import sys
from pathlib import Path

import networkx as nx
import pytest

import gmatch

ROOT = Path(__file__).parent.parent


@pytest.fixture
def run(monkeypatch, capsys):
    def run_example(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
        return capsys.readouterr().out

    return run_example


def test_main_job(run):
    output = run("main_job.py")
    assert "100% of them proved" in output
    exact, learned = re.search(r"exact: distance (\S+).*learned: (\S+)", output, re.S).groups()
    assert float(learned) == pytest.approx(float(exact), abs=3)


def test_label_and_train(run, tmp_path):
    for number, graph in enumerate(gmatch.generate.molecules(60, (6, 9))):
        nx.write_graphml(graph, tmp_path / f"{number}.graphml")
    out = tmp_path / "out"
    output = run(
        "label_and_train.py", out, "--graphs", tmp_path, "--node-label", "label", "--epochs", 2
    )
    assert "test MAE" in output
    assert gmatch.PairSet.load(out / "training").exact.all()
    assert gmatch.learned.load(out / "model.safetensors").node_label == "label"


def test_search_collection(run):
    assert "nearest three: Neighbors([(42, " in run("search_collection.py")
