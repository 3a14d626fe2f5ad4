"""No flag, command line or TOML reaches the window, and the labels that messages name are real."""

import ast
import re
from pathlib import Path

import pytest
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QLabel

import shaketable
from shaketable.core import terms
from shaketable.core.errors import InputError
from shaketable.core.messages import Message, Term, rig_key
from support.window import foreign_syntax

PACKAGE = Path(shaketable.__file__).parent
# These speak to a terminal, before there is a window or instead of one.
FOR_TERMINALS = ("cli/", "ui/app/launch.py", "ui/app/display.py")
TERM_MAKERS = ("Term", "Parameter", "option", "rig_key")


def sentences(node):
    """The pieces of prose in source code, apart from docstrings and the spellings of terms."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if isinstance(node, ast.Call) and ast.unparse(node.func) in TERM_MAKERS:
        return
    if isinstance(node, ast.Constant) and isinstance(node.value, str) and len(node.value.split()) > 2:
        yield node.value
    for child in ast.iter_child_nodes(node):
        yield from sentences(child)


def test_no_message_outside_the_terminal_has_a_flag_or_a_command_in_its_text():
    found = []
    for file in PACKAGE.rglob("*.py"):
        name = file.relative_to(PACKAGE).as_posix()
        if not name.startswith(FOR_TERMINALS):
            for text in sentences(ast.parse(file.read_text(encoding="utf-8"))):
                found += [(name, each) for each in foreign_syntax(text) if each.startswith(("--", "`"))]
    assert not found


@pytest.fixture(scope="module")
def teacher(opened, tmp_path_factory):
    with opened(tmp_path_factory.mktemp("wording")) as teacher:
        yield teacher


@pytest.mark.parametrize("term", [terms.FIT, terms.CALIBRATE, rig_key("table", "travel_mm", "Travel")])
def test_a_term_is_spelled_for_the_window_and_one_that_was_lost_is_caught(teacher, term):
    message = Message("Use ", term, ".")
    teacher.session.notify_error(InputError("It cannot be done.", message))
    teacher.settle()
    assert teacher.notice == f"It cannot be done. Use {term.window}."
    teacher.session.notify_error(InputError(f"It cannot be done. {message}"))
    assert foreign_syntax(teacher.reads())
    teacher.session.notify(None)


def test_the_labels_that_messages_name_are_in_the_window(teacher, tmp_path):
    window = teacher.window
    for view in window.view_names:
        window.go_to(view)
    (tmp_path / "log.csv").write_text("1\n2\n")
    window.runs.import_logs([tmp_path / "log.csv"])
    teacher.settle()
    parts = [part for kind in (QAbstractButton, QLabel, QAction) for part in window.findChildren(kind)]
    texts = [part.text() for part in parts] + [window.setup.sensor_port.lineEdit().placeholderText()]
    labels = {text.strip("▶■●▾… ").removeprefix("Set ").partition(",")[0].lower() for text in texts}
    teacher.dialog.close()
    named = [term.window for term in vars(terms).values() if isinstance(term, Term)]
    quoted = {label for words in named for label in re.findall("“(.+?)”", words)}
    assert len(quoted) > 10
    assert not {label for label in quoted if label.lower() not in labels}
