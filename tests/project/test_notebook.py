"""The tutorial runs in a real kernel, and shows what its text says."""

import os
import re

import nbformat
import pytest
from nbclient import NotebookClient

from tests.processes import ROOT

TUTORIAL = ROOT / "docs/tutorial.ipynb"
#: Run after the tutorial, in its kernel.
BARS = """
import sys
from gmatch.solving.parallel import progress
sys.modules["ipywidgets"], progress._QUIET_SECONDS = None, -1
gmatch.pairwise(graphs[:5])
gmatch.learned.train(training[:4], epochs=1);
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tutorial")


@pytest.fixture(scope="module")
def cells(folder):
    notebook = nbformat.read(TUTORIAL, 4)
    notebook.cells.append(nbformat.v4.new_code_cell(BARS))
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    client = NotebookClient(notebook, timeout=900, resources={"metadata": {"path": folder}})
    client.execute(env=environment | {"PYTHONPATH": str(ROOT)})
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def results(cells, form):
    outputs = (output for cell in cells for output in cell.outputs)
    return [each.data.get(form, "") for each in outputs if each.output_type == "execute_result"]


def test_it_is_stored_without_outputs_and_its_links_lead_somewhere():
    notebook = nbformat.read(TUTORIAL, 4)
    nbformat.validate(notebook)
    assert notebook.cells[0].source.startswith("# Tutorial\n")
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)
    text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    links = re.findall(r"\]\((.*?)\)", text)
    assert links
    assert [link for link in links if not (TUTORIAL.parent / link).is_file()] == []


def test_it_prints_no_noise_and_leaves_no_files(cells, folder):
    outputs = [output for cell in cells for output in cell.outputs]
    noise = [each for each in outputs if each.output_type in ("error", "stream")]
    # With an empty cache of kernels, one line says that they are being compiled.
    assert all(re.fullmatch("gmatch is compiling.*\n", each.get("text", "")) for each in noise)
    assert list(folder.iterdir()) == []


def test_the_distances_are_those_that_the_text_gives(cells):
    texts = results(cells, "text/plain")
    assert texts[:2] == ["3.0", "2.0"]
    assert any(re.fullmatch(r"\([\d.]+, [\d.]+, False\)", text) for text in texts)


def test_results_show_as_html(cells):
    pages = [page for page in results(cells, "text/html") if 'class="gmatch' in page]
    titles = [re.search("<b>(.*?)</b>", page)[1] for page in pages]
    assert titles == ["Match", "Match", "Neighbors", "PairSet", "Model", "Scores"]


def test_each_picture_shows_once(cells):
    drawn = [sum("image/png" in output.get("data", ()) for output in c.outputs) for c in cells]
    assert drawn == [cell.source.count("gmatch.plot.") for cell in cells]
    assert any(drawn)


def test_a_bar_is_one_output_and_needs_no_widgets(cells):
    pairs, training = (output.data["text/html"] for output in cells[-1].outputs)
    assert '<progress value="1.000"></progress> 100% 15/15' in pairs
    assert re.search("training 100%.*training_loss", training)


def test_its_code_fits_the_width_of_the_site():
    code = [cell.source for cell in nbformat.read(TUTORIAL, 4).cells if cell.cell_type == "code"]
    assert [line for source in code for line in source.splitlines() if len(line) > 80] == []
