import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

FOLDER = Path(__file__).parents[1] / "notebooks"
each_notebook = pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem)
OF_A_MACHINE = re.compile(r"/(home|Users|root|tmp|var|work)/|127\.0\.0\.1|localhost")


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def shapes(notebook):
    """The kinds of output under each cell. Their text holds times and versions, which vary."""
    return [
        {(each.output_type, each.get("name"), *sorted(each.get("data", ()))) for each in cell.outputs}
        for cell in code_cells(notebook)
    ]


@each_notebook
def test_it_runs_and_gives_the_kinds_of_output_that_are_kept(path):
    kept, fresh = (nbformat.read(path, as_version=4) for _ in range(2))
    NotebookClient(fresh, timeout=600, resources={"metadata": {"path": FOLDER}}).execute()
    assert shapes(fresh) == shapes(kept)


@each_notebook
def test_its_outputs_are_of_one_whole_run_and_of_no_machine(path):
    cells = code_cells(nbformat.read(path, as_version=4))
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    outputs = [output for cell in cells for output in cell.outputs]
    assert [each for each in outputs if each.output_type == "error" or each.get("name") == "stderr"] == []
    bundles = [each.get("data", {}) for each in outputs]
    assert all("text/html" in each for each in bundles if "image/svg+xml" in each), "hidden until trusted"
    # A picture's base64 may spell anything.
    assert not OF_A_MACHINE.search(re.sub(r"base64,[\w+/=]+", "", path.read_text(encoding="utf-8")))
