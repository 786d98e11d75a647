"""render_mode="text", and playing from it."""

import collections
import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import gridcade

EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "text_player.py"))
STEPS = {"up": (0, -1), "left": (-1, 0), "down": (0, 1), "right": (1, 0)}


def grids_of(text):
    """The rows of things, and each cell's exits by the legend."""
    rows = [line[3:].split(" ") for line in text.splitlines() if re.match(r"[ \d]\d \S{4}", line)]
    legend = re.search(r"^exits: (.*)", text, re.M)[1]
    ways = {item[0]: item[2:].split() for item in legend.split(", ")}
    exits = {
        (x, y): ways[symbol]
        for y, row in enumerate(rows)
        for x, symbol in enumerate("".join(row[1:]))
    }
    return [row[0] for row in rows], exits


def test_it_is_short_plain_and_has_a_character_for_each_cell(game):
    envs = gridcade.make_vec(game, 2, render_mode="text", levels=range(99), start_stage=[1, 12])
    agent = gridcade.Agent("expert", envs, seed=0)
    envs.reset(seed=0)
    for _ in range(600):
        planes, _, _, _, info = envs.step(agent.act())
        for slot, text in enumerate(envs.render()):
            assert len(text) < 2000
            assert text.isascii() and "\x1b" not in text
            head, _, *rows = text.splitlines()
            assert head.startswith(f"score {info['score'][slot]}, stage {info['stage'][slot]}, ")
            assert f"lives {info['lives'][slot]}/9" in head
            height, width = planes.shape[2:]
            assert {len(row[3:].split(" ")[0]) for row in rows[:height]} == {width}


@pytest.mark.parametrize("game", ["pacman", "crush_roller"])
def test_a_maze_shows_all_its_exits(game):
    env = gridcade.make(game, render_mode="text", levels=range(99))
    for seed in range(10):
        planes, _ = env.reset(seed=seed)
        shown = np.zeros_like(planes[:4])
        for (x, y), ways in grids_of(env.render())[1].items():
            shown[:, y, x] = [way in ways for way in STEPS]
        assert np.array_equal(shown, planes[:4])


def test_the_largest_maze_keeps_to_the_exits_near_the_player():
    rows = ["┌" + "┬" * 30 + "┐", *["├" + "┼" * 30 + "┤"] * 30, "└" + "┴" * 30 + "┘"]
    level = "\n".join([*rows, "", "player 5,20", "ghost 0,0"])
    env = gridcade.make("pacman", render_mode="text", layout_text=level)
    env.reset(seed=0)
    things, exits = grids_of(env.render())
    assert len(env.render()) < 2000
    assert len(things) == 32
    assert set(range(16, 25)) <= {y for _, y in exits}


def towards_a_dot(prompt):
    """Plays Pac-Man from the prompt alone."""
    things, exits = grids_of(prompt)
    start = tuple(map(int, re.search(r"^@ player (\d+),(\d+)", prompt, re.M).groups()))
    first, queue = {start: None}, collections.deque([start])
    while queue:
        x, y = cell = queue.popleft()
        if things[y][x] in ".o":
            return f"The nearest dot is not up or down a wall. I go {first[cell].upper()}!"
        for way in exits[cell]:
            to = (x + STEPS[way][0]) % len(things[0]), y + STEPS[way][1]
            if to not in first and things[to[1]][to[0]] != "G":
                first[to] = first[cell] or way
                queue.append(to)
    return "noop"


def test_the_text_is_enough_to_play_from():
    outcome = EXAMPLE["play"]("pacman", towards_a_dot)
    assert outcome.unreadable == 0
    assert outcome.score > 2 * gridcade.evaluate("pacman", max_episode_steps=200).mean


def test_an_unreadable_reply_is_counted(game):
    replies = iter(["Hmm.", None, "", "Leftovers", "left"])
    prompts = []
    outcome = EXAMPLE["play"](game, lambda text: prompts.append(text) or next(replies), steps=5)
    assert (outcome.steps, outcome.unreadable) == (5, 4)
    assert len(gridcade.make(game).rules) > 300
    assert gridcade.make(game).rules in prompts[0]


@pytest.mark.parametrize(
    "reply", ["Up-left", "fire? No: **up_left**.", "UPLEFT", "Action: left and up (no fire)"]
)
def test_a_reply_is_read_as_models_write_it(reply):
    names = gridcade.make("shooter").action_names
    assert names[EXAMPLE["action_in"](reply, names)] == "up_left"
