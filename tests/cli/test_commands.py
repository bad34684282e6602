"""The `gmatch` command, as its users meet it."""

import csv
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest
from click.testing import CliRunner
from filelock import FileLock

import gmatch
from gmatch.cli.commands import main
from gmatch.learned.matchers import MATCHERS

MANUAL = (Path(__file__).parents[2] / "docs/guides/command-line.md").read_text("utf-8")


def run(line, code=0):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def as_json(line):
    return json.loads(run(f"{line} --json").stdout, parse_constant=pytest.fail)


def write(path, graph):
    Path(path).write_text(json.dumps(nx.node_link_data(graph, edges="edges")))


def chain(atoms, attribute="atom", name=""):
    graph = nx.path_graph(len(atoms))
    nx.set_node_attributes(graph, dict(enumerate(atoms)), attribute)
    graph.name = name
    return graph


def raiser(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("all").mkdir()
    for atoms in "CC", "CCC", "CNO":
        write(f"all/{atoms}.json", chain(atoms))
    write("a.json", chain("CCO"))
    write("b.json", chain("CN"))
    write("arcs.json", nx.path_graph(2, nx.DiGraph))
    Path("broken.gxl").write_text("<gxl><graph>")
    Path("empty").mkdir()


@pytest.fixture
def hard():
    for seed in 0, 1:
        write(f"hard{seed}.json", nx.random_regular_graph(3, 60, seed=seed))
    return "hard0.json hard1.json"


@pytest.fixture
def labels():
    run("label all a.json b.json --node-label atom --out labels")
    return "labels"


def test_the_manual_s_commands_run():
    exec(re.search(r"^```python\n(.*?)^```", MANUAL, re.M | re.S)[1], {})
    lines = re.findall(r"^gmatch (.*?)(?: > \S+)?$", MANUAL, re.M)
    assert {line.split()[0] for line in lines} == set(main.commands)
    for line in lines:
        assert run(line).stdout
    assert Path("edits.png").read_bytes().startswith(b"\x89PNG")


def test_a_large_pair_is_drawn_with_context():
    G = nx.path_graph(510)
    nx.set_node_attributes(G, {u: {"name": u, "x": u % 30, "y": u // 30} for u in G})
    nx.write_graphml(G, "long.graphml")
    G.nodes[200]["name"] = -1
    nx.write_graphml(G, "other.graphml")
    line = "ged long.graphml other.graphml --node-label name --method bipartite --plot near.svg"
    assert "Use --context 1" in run(line, 1).stderr
    assert "--pos names the attribute 'z'" in run(f"{line} --context 1 --pos x,z", 1).stderr
    run(f"{line} --context 1 --pos x,y")
    assert "507 nodes and 507 edges" in Path("near.svg").read_text()


def test_every_flag_has_help_and_the_manual_names_no_other():
    options = [p for c in main.commands.values() for p in c.params if p.param_type_name == "option"]
    assert all(option.help for option in options)
    flags = {flag for option in options for flag in option.opts + option.secondary_opts}
    assert set(re.findall(r"--[a-z][a-z-]+", MANUAL)) <= {*flags, "--help"}


def test_the_help_lists_every_matcher():
    assert set(MATCHERS) <= set(re.findall(r"\w+", run("train -h").stdout))


@pytest.mark.parametrize(
    ("flags", "printed"),
    [
        ("", "3"),
        ("--node-sub 0.25", "2.25"),
        ("--node-sub inf", "6"),
        ("--node-del 3 --edge-del 5", "9"),
        ("--node-sub 9 --node-ins 2 --edge-ins 3", "9"),
        ("--normalize", "0.375"),
        ("--upper-bound 3", "3"),
        ("--method local --effort 2", "3"),
    ],
)
def test_ged(flags, printed):
    result = run(f"ged a.json b.json --node-label atom {flags}")
    assert (result.stdout, result.stderr) == (f"{printed}\n", "")


def test_flags_override_a_preset():
    write("c.json", chain("C", "chem"))
    write("n.json", chain("N", "chem"))
    assert run("ged c.json n.json --preset aids").stdout == "5.5\n"
    assert run("ged c.json n.json --preset aids --node-del 1").stdout == "3.75\n"


def test_format_and_direction():
    Path("in").write_text("0 1\n2 1\n")
    Path("out").write_text("1 0\n1 2\n")
    assert run("ged in out --format edgelist").stdout == "0\n"
    assert run("ged in out --format edgelist --directed").stdout == "2\n"
    Path("colons").write_text("0:1\n1:2\n")
    assert run("ged colons colons --format edgelist --delimiter :").stdout == "0\n"


def test_edits():
    found = as_json("ged a.json b.json --node-label atom")
    assert found["distance"] == sum(edit["cost"] for edit in found["edits"]) == 3
    assert (found["exact"], len(found["mapping"])) == (True, 2)
    lines = run("ged a.json b.json --node-label atom --edits").stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["3", "delete", "delete", "substitute"]


def test_beyond_the_upper_bound():
    line = "ged a.json b.json --node-label atom --upper-bound 1 --edits"
    result = run(line)
    assert (result.stdout, result.stderr) == ("inf\n", "The distance is above 1.\n")
    assert as_json(line)["distance"] is None
    assert as_json("pairwise a.json b.json --upper-bound 1")["distances"] == [[0, None], [None, 0]]


def test_unproved_distances_are_flagged_on_stderr(hard):
    result = run(f"ged {hard} --timeout 0")
    assert float(result.stdout) > 0
    assert result.stderr.startswith("Not proved: between")
    assert run(f"pairwise {hard} --timeout 0").stderr.endswith("Allow a longer --timeout.\n")
    assert run(f"search {hard} -k 1 --timeout 0").stdout.endswith("hard1,hard0,0,undecided\n")
    assert as_json(f"search {hard} -k 1 --timeout 0")[0]["distance"] is None


def test_ignored_labels_are_mentioned():
    result = run("ged a.json b.json")
    assert result.stdout == "2\n"
    assert "ignoring the node attributes 'atom'; name one with --node-label" in result.stderr
    write("other.json", chain("CCO", "element"))
    warning = run("ged a.json other.json --node-label atom").stderr
    assert "no node in other.json has the attribute 'atom'; ignoring 'element'" in warning


def test_pairwise():
    assert run("pairwise a.json b.json --node-label atom").stdout == ",a,b\na,0,3\nb,3,0\n"
    assert as_json("pairwise a.json --others all --others b.json --node-label atom") == {
        "rows": ["a"],
        "columns": ["CC", "CCC", "CNO", "b"],
        "distances": [[2, 1, 1, 3]],
    }


def test_search():
    printed = run("search all a.json b.json --node-label atom --radius 1").stdout
    assert printed == "query,graph,position,distance\na,CCC,1,1\na,CNO,2,1\nb,CC,0,1\n"
    found = as_json("search all b.json --node-label atom -k 1")
    assert found == [{"query": "b", "graph": "CC", "position": 0, "distance": 1}]


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        *((name, f"'{name}") for name in ["=1+1", "+1", "-1", "@a", "007", "1e5", "3-4", "MAR1"]),
        *((name, f"'{name}") for name in [" =1", "TRUE", "1234567890123456", "'a"]),
        *((name, name) for name in ["plain", "21", 'a,"b"', "é;b"]),
        ("a;=1", "a;'=1"),
        ("\t=1", "'\\t=1"),
        ("a\r\n=1", "a\\r\\n=1"),
        ("a\x1b[2J", "a\\x1b[2J"),
    ],
)
def test_names_stay_text(name, cell):
    write("named.json", chain("C", name=name))
    rows = list(csv.reader(run("pairwise named.json").stdout.splitlines()))
    assert rows == [["", cell], [cell, "0"]]
    rows = list(csv.reader(run("search named.json named.json -k 1").stdout.splitlines()))
    assert rows[1] == [cell, cell, "0", "0"]
    assert as_json("pairwise named.json")["rows"] == [name]


@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("ged a.json missing.json", 2, "does not exist"),
        ("ged a.json broken.gxl", 1, "broken.gxl"),
        ("ged a.json empty", 1, "holds no graphs"),
        ("ged all", 1, "found 3"),
        ("ged a.json arcs.json", 1, "directed graph, in arcs.json"),
        ("search all arcs.json -k 1", 1, "directed graph, in arcs.json"),
        ("ged a.json b.json --node-label chem", 1, "Attributes found: 'atom'"),
        ("ged a.json b.json --node-del -1", 2, "--node-del"),
        ("ged a.json b.json --node-del inf", 1, "infinite"),
        ("ged a.json b.json --upper-bound nan", 2, "not a number"),
        ("ged a.json b.json --effort 2", 1, "--effort is for --method learned or local, not auto"),
        ("ged a.json b.json --model a.json", 1, "not a gmatch model"),
        ("ged a.json b.json --plot b.json", 2, "must end in"),
        ("ged a.json b.json --plot picture", 2, "must end in"),
        ("ged a.json b.json --context 1", 2, "need --plot"),
        ("ged a.json b.json --plot a.json/out.png", 1, "cannot write"),
        ("pairwise all --jobs 0", 2, "--jobs"),
        ("search all a.json", 2, "either --radius or --nearest"),
        ("search all a.json --radius nan", 2, "not a number"),
        ("label all --out all", 1, "already holds other files"),
        ("label all --out a.json", 1, "a.json"),
        ("label all --out new --pairs 9", 1, "--pairs is 9"),
        ("label all --out new --near 0.5", 1, "needs --pairs"),
        ("label all --out new --method quick", 2, "--method"),
        ("label all --out labels", 1, "labels made with other"),
        ("train all --out model", 1, "not a folder of labelled pairs"),
        ("train labels --out a.json/model", 1, "cannot write"),
        ("train labels --out model --matcher best", 1, "gdn"),
        ("train labels --out model --device cuda:x", 1, "cuda:x"),
        ("train labels --out model --max-seconds 0", 1, "--max-seconds"),
        ("evaluate labels", 2, "--method, --model or both"),
        ("evaluate labels --method local --model a.json", 1, "--model is for --method learned"),
    ],
)
def test_errors(line, code, message, request):
    if "labels" in line:
        request.getfixturevalue("labels")
    result = run(line, code)
    assert result.stdout == ""
    assert re.fullmatch(f"Error: .*{re.escape(message)}.*", result.stderr.splitlines()[-1])


def test_a_second_writer_is_refused(labels):
    with FileLock("labels/_lock"):
        result = run("label all a.json b.json --node-label atom --out labels", 1)
    assert "another writer" in result.stderr


@pytest.mark.parametrize(("error", "code"), [(KeyboardInterrupt, 130), (MemoryError, 1)])
def test_search_keeps_its_rows_when_it_is_stopped(error, code, monkeypatch):
    def within(_, query, *__, **___):
        return gmatch.Neighbors([(0, 2.0)]) if query.name == "a" else raiser(error)()

    monkeypatch.setattr(gmatch.Index, "within", within)
    assert run("search all a.json b.json --radius 2", code).stdout.endswith("a,CC,0,2\n")


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "gmatch", "pairwise", "all", "--node-label", "atom"]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (1, b"")


def test_a_failed_drawing_keeps_the_old_picture_and_the_answer(monkeypatch):
    run("ged a.json b.json --plot new/out.SVG")
    old = Path("new/out.SVG").read_text()
    assert "<svg" in old
    monkeypatch.setattr("matplotlib.backends.backend_svg.RendererSVG.finalize", raiser(OSError))
    assert run("ged a.json b.json --plot new/out.SVG", 1).stdout == "2\n"
    assert Path("new/out.SVG").read_text() == old


def test_label_resumes(labels):
    counts = as_json("label all a.json b.json --node-label atom --out labels")
    assert counts == {"graphs": 5, "pairs": 10, "exact": 10}
    assert gmatch.PairSet.load(labels).upper[-1] == 3


def test_evaluate(labels):
    scores = as_json("evaluate labels --method exact")
    assert (scores["mae"], scores["optimal_maps"], scores["precision_at_k"]) == (0, 1, None)
    lines = run("evaluate labels --method learned --effort 0").stdout.splitlines()
    assert [line.partition(":")[0] for line in lines] == list(scores)


def test_train_reports_the_epoch_that_it_kept(labels, monkeypatch):
    losses = iter([4.0, 2.0, 1.0, 3.0])  # The first is the shipped model's.
    monkeypatch.setattr("gmatch.learned.training.trainer.Trainer._validate", lambda _: next(losses))
    figures = as_json("train labels --validation labels --epochs 3 --out models/model")
    assert (figures["epoch"], figures["validation_loss"]) == (2, 1)
    result = run("ged a.json a.json --model models/model --refine")
    assert (result.stdout, result.stderr) == ("0\n", "")


def test_train_says_when_the_shipped_model_was_best(labels, monkeypatch):
    losses = iter([1.0, 2.0])
    monkeypatch.setattr("gmatch.learned.training.trainer.Trainer._validate", lambda _: next(losses))
    result = run("train labels --validation labels --epochs 1 --out model")
    assert result.stdout.startswith("epoch: 0\n")
    assert "the shipped weights are kept" in result.stderr
    assert gmatch.learned.load("model").network.architecture.matcher == "unrolled"


def test_diverged_training_keeps_both_models(labels, monkeypatch):
    Path("model").write_text("old")
    diverge = "gmatch.learned.training.trainer.Trainer._validate"
    monkeypatch.setattr(diverge, lambda trainer: trainer._check("loss", float("nan")))
    assert "model.diverged" in run("train labels --validation labels --out model", 1).stderr
    assert Path("model").read_text() == "old"
    assert gmatch.learned.load("model.diverged").node_label == "atom"


def test_smiles_stand_in_for_paths():
    Path("table.csv").write_text("n,a,b\nx,CCN,C\ny,C1CC,C\nz,CCCO,C\n")
    flags = "--node-label label --smiles-column a --name-column 0"
    result = run(f"search table.csv CCO 'C(C)N' -k 1 {flags} --on-error skip")
    assert result.stdout.splitlines()[1:] == ["CCO,x,0,1", "C(C)N,x,0,0"]
    assert "skipped table.csv, line 3: record 2 ('y')" in result.stderr
    assert "record 2 ('y')" in run(f"search table.csv CCO -k 1 {flags}", 1).stderr
    assert "neither a path that exists nor a molecule" in run("ged CCO C1CC", 1).stderr
    Path("pairs.csv").write_text("smiles1,smiles2\nCCO,CCN\n")
    assert "--smiles-column to choose one, or --format edgelist" in run("ged pairs.csv", 1).stderr
    Path("CCO").write_text("0 1\n")
    assert run("ged CCO CC --format edgelist --structure-only").stdout == "0\n"


def test_errors_name_the_flags_that_settle_a_table():
    Path("g.csv").write_text("ann,bob\nbob,cy\n")
    assert "Pass --header if it is no edge, and --no-header" in run("ged g.csv g.csv", 1).stderr
    Path("g.csv").write_text('ann,bob,"1,200"\nbob,cy,3\n')
    assert "--decimal . or --decimal ," in run("ged g.csv g.csv --no-header", 1).stderr
    Path("people.csv").write_text("id\nann\nbob\ncy\ndee\n")
    flags = "--no-header --decimal . --node-table people.csv"
    assert run(f"ged g.csv a.json {flags}").stdout == "1\n"
