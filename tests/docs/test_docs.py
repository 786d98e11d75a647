"""The manual's examples run, its tables match the code, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import tables

import gridcade

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def pages_with(examples):
    # Four of these are run by the tests of their subject, and a test below checks the baselines.
    elsewhere = ("training", "jax", "integrations", "network", "baselines")
    pages = [page for page in PAGES if examples(page) and page.stem not in elsewhere]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pages_with(lambda page: blocks(page, "python"))
def test_python_examples_run(page, tmp_path):
    (script := tmp_path / "page.py").write_text("\n".join(blocks(page, "python")), "utf-8")
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def commands_in(page):
    """Those that need no window, training or build."""
    lines = "".join(blocks(page, "sh")).splitlines()
    return [
        line
        for line in lines
        if re.match(r"gridcade (?!play|train|sweep|watch minatar|.*runs/|.*\brain\b)", line)
    ]


@pages_with(commands_in)
def test_commands_run(page, tmp_path):
    commands = commands_in(page)
    script = "\n".join(['gridcade() { "$PYTHON" -m gridcade "$@"; }', *commands])
    environment = {**os.environ, "PYTHON": sys.executable}
    done = subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("game", ["breakout", "crush_roller", "pacman"])
def test_the_example_levels_play(game):
    levels = [level for page in PAGES for level in blocks(page, game)]
    assert levels
    for level in levels:
        assert (
            gridcade.evaluate(game, "expert", 2, layout_text=level, max_episode_steps=200).mean > 0
        )


def test_the_tables_match_the_code():
    for page, text in tables.game_pages().items():
        assert page.read_text("utf-8") == text, "run `make regenerate`"


def test_the_notebook_is_the_tutorial():
    ((page, text),) = tables.notebook().items()
    assert page.read_text("utf-8") == text, "run `make regenerate`"


def test_the_readme_lists_every_page():
    manual = (ROOT / "README.md").read_text("utf-8").partition("\n## Manual\n")[2]
    assert [page for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in manual] == []


def test_the_citation_has_this_version():
    assert f"\nversion: {gridcade.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")


def test_the_table_of_baselines_is_exact():
    ((page, text),) = tables.baselines_page().items()
    assert page.read_text("utf-8") == text, "run `make regenerate`"


def test_the_cpp_example_compiles_and_runs(tmp_path):
    (source,) = blocks(ROOT / "docs" / "cpp.md", "cpp")
    include, body = source.split("\n", 1)
    (tmp_path / "main.cc").write_text(
        f"{include}\nint main() {{{body} return points > 0 ? 0 : 1; }}"
    )
    folders = [ROOT, ROOT / "bindings/cpp", ROOT / "build/generated", "/usr/include/eigen3"]
    flags = ["-std=c++20", "-pthread", *(f"-I{folder}" for folder in folders)]
    libraries = [ROOT / f"build/{part}/libgridcade_{part}.a" for part in ("agents", "envs")]
    subprocess.run(["c++", *flags, "main.cc", *libraries], cwd=tmp_path, check=True)
    subprocess.run([tmp_path / "a.out"], check=True)


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
