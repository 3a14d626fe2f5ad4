"""The example notebook, in a real kernel."""

import re
from pathlib import Path

import nbformat
from nbclient import NotebookClient

LAB = Path(__file__).parents[1] / "examples" / "lab.ipynb"
# Other ways to ask for a figure, each with the number of pictures that it must show.
DRAWING = {
    "figure = rig.plot()": 1,
    "figure": 1,
    "for each in (quake, rig):\n    each.plot()": 2,
    "display(rig.plot())": 1,
    "import matplotlib.pyplot as plt\nrig.plot()\nplt.show()": 1,
    "import sys\nassert 'PySide6' not in sys.modules": 0,
}


def shown(cell, kind):
    return [output.data[kind] for output in cell.outputs if kind in output.get("data", {})]


def test_the_lab_runs_and_shows_each_table_and_figure_once(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(LAB, 4)
    nbformat.validate(notebook)
    lab = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in lab), "store it without outputs"
    more = [nbformat.v4.new_code_cell(source) for source in DRAWING]
    notebook.cells += more

    NotebookClient(notebook, timeout=120).execute()

    for cell in lab:
        assert len(shown(cell, "image/png")) == cell.source.count(".plot("), cell.source
        assert not [output for output in cell.outputs if output.get("name") == "stderr"]
    assert [len(shown(cell, "image/png")) for cell in more] == list(DRAWING.values())
    assert sum("<table" in html for cell in lab for html in shown(cell, "text/html")) == 5

    printed = "".join(output.get("text", "") for cell in lab for output in cell.outputs)
    scores = [(float(before), float(after)) for before, after in re.findall(r"(\S+) as described, (\S+)", printed)]
    assert len(scores) == 3 and all(after < 0.1 and before > 0.5 for before, after in scores)
    bare_mm, braced_mm = map(float, re.findall(r"(\S+) mm measured", printed))
    assert braced_mm < bare_mm / 2
    assert "Halving the drift" in Path(printed.splitlines()[-1]).read_text(encoding="utf-8")
