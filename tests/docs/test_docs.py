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


def pages_with(language):
    # tests/training runs the page on training, and `make regenerate` that on baselines.
    pages = [p for p in PAGES if blocks(p, language) and p.stem not in ("training", "baselines")]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pages_with("python")
def test_python_examples_run(page, tmp_path):
    source = "\n".join(blocks(page, "python"))
    done = subprocess.run(
        [sys.executable, "-c", source], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


@pages_with("sh")
def test_commands_run(page, tmp_path):
    lines = "".join(blocks(page, "sh")).splitlines()
    commands = [line for line in lines if re.match(r"gridcade (?!play|train|.*runs/)", line)]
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


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
