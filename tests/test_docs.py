"""The manual is held to the product. Its examples are run by tests/manual."""

import inspect
import re
import subprocess
import sys

import pytest
import typer

import shaketable
from shaketable.cli.app import build_app
from shaketable.rig import Rig, shipped_rigs
from shaketable.ui.app.help import CONTENTS
from support.manual import PAGES, ROOT, blocks, commands, prose

COMMANDS = typer.main.get_command(build_app()).commands
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@each_page
def test_its_commands_have_the_real_options(page):
    for language, text in blocks(page):
        assert language in ("sh", "console", "python", "toml", "text", "json"), text
        for name, *arguments in commands(text) if language in ("sh", "console") else ():
            COMMANDS[name].make_context(name, arguments)


@each_page
def test_what_it_names_exists(page):
    text = page.read_text(encoding="utf-8")
    for path in re.findall(r"(?<![\w/.])(?:tests|firmware|host|models|rigs)/[\w./-]*\w", text):
        assert (ROOT / path).exists() or path.startswith("firmware/build"), path
    for name, rest in re.findall(r"`shaketable\s+([a-z-]+)([^`]*)`", prose(page)):
        if not name.startswith("--"):
            flags = {flag for option in COMMANDS[name].params for flag in option.opts}
            assert set(re.findall(r"--[a-z-]+", rest)) <= flags | {"--help"}, f"{name}{rest}"
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(linked), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_public_names_load_without_qt_and_are_those_of_the_manual():
    code = "import sys; from shaketable import *; assert 'PySide6' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
    section = prose(ROOT / "docs/commands.md").split("### Functions")[1].split("\n### ")[0]
    listed = " ".join(re.findall(r"^\| (`.*?) \|", section, re.M))
    functions = {name for name in shaketable.__all__ if inspect.isfunction(getattr(shaketable, name))}
    assert functions == set(re.findall(r"\w+", listed)) == {name for name in shaketable.__all__ if name.islower()}


def test_nothing_is_left_out():
    readme, commands, rigs = (prose(ROOT / name) for name in ("README.md", "docs/commands.md", "docs/files.md"))
    manual = " ".join(page.read_text(encoding="utf-8") for page in PAGES)
    keys = {key for section in Rig.model_json_schema()["$defs"].values() for key in section["properties"]}
    assert not [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme]
    assert {page.name for page in PAGES[1:]} == {*CONTENTS, "developing.md", "protocol.md"}
    assert not [name for name in COMMANDS if f"`{name}" not in commands]
    assert not [name for name in shipped_rigs() if f"`{name}`" not in rigs]
    assert not [key for key in keys if key not in manual]
