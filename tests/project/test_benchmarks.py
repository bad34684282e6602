"""The benchmarks work without anyone's data, and read a folder laid out as the manual says."""

import gzip
import json
import re

import networkx as nx
import pytest

import gmatch
from benchmarks import quick
from benchmarks.peers import integer_program
from benchmarks.running import run_parts
from benchmarks.suites.ged import LABELS, UNIT_COSTS, load_suite, map_cost
from tests.processes import ROOT

DATA_PAGE = (ROOT / "docs/benchmarks/data.md").read_text("utf-8")
LISTED_GRAPH, HARD_PAIR = re.findall(r"```json\n(.*)\n", DATA_PAGE)


def test_the_quick_table_has_a_row_for_each_job_or_names_its_peer(capsys, monkeypatch):
    monkeypatch.setattr(quick, "PEER_SECONDS", 0.2)
    quick.main(count=1)
    printed = capsys.readouterr().out
    rows = [line.split("|") for line in printed.splitlines() if line.startswith("|")][2:]
    missing = re.findall("for want of (.*):", printed)
    assert len(rows) + (len(missing[0].split(", ")) if missing else 0) == len(quick.JOBS)
    assert all(cell.strip() and "nan" not in cell for row in rows for cell in row[1:-1])


@pytest.mark.parametrize("seed", range(5))
def test_the_peers_and_judges_agree_with_networkx(seed):
    g, h = gmatch.generate.molecules(2, (3, 6), seed=seed)
    same = nx.isomorphism.categorical_node_match("label", None)
    distance = nx.graph_edit_distance(g, h, same, same, backend="networkx")
    assert integer_program.distance(g, h, 60) == (distance, True)
    assert map_cost(g, h, gmatch.match(g, h, **LABELS).mapping, UNIT_COSTS) == distance


def test_suites_are_read_as_the_manual_lays_them_out(tmp_path):
    (files := tmp_path / "ged/own").mkdir(parents=True)
    (files / "graphs.jsonl").write_text(LISTED_GRAPH)
    (files / "pairs.csv.gz").write_bytes(gzip.compress(b"id1,id2,lower,upper\n4,4,0,0\n"))
    (files / "costs.json").write_text(json.dumps(UNIT_COSTS))
    (tmp_path / "hard").mkdir()
    (tmp_path / "hard/marenco.jsonl.gz").write_bytes(gzip.compress(HARD_PAIR.encode()))
    for name, distance in ("own", 0), ("marenco", 2):
        suite = load_suite(tmp_path, name)
        found = gmatch.match(*suite.graph_pairs()[0], **suite.options)
        suite.check(0, found)
        assert found.distance == distance


def test_a_missing_suite_is_named(tmp_path, monkeypatch):
    def reads(folder):
        load_suite(folder, "aids700")

    monkeypatch.setattr("sys.argv", ["benchmark", str(tmp_path)])
    with pytest.raises(SystemExit, match=r"reads: .*graphs\.jsonl is missing; see docs/"):
        run_parts("", [reads])
