"""render_mode="text", and playing from it."""

import collections
import re

import numpy as np
import pytest

import gridcade
from gridcade.text import Player, action_in

STEPS = {"up": (0, -1), "left": (-1, 0), "down": (0, 1), "right": (1, 0)}


def grids_of(text):
    """The rows of things, and each cell's exits by the legend."""
    rows = [line[3:].split(" ") for line in text.splitlines() if re.match(r"[ \d]\d \S{4}", line)]
    legend = re.search(r"ways out of each cell: (.*)", text, re.M)[1]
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
            assert len(text) < 3000
            assert text.isascii() and "\x1b" not in text
            head, _, grid = text.partition("row 0 at the top:\n")
            assert f"score: {info['score'][slot]}\nstage: {info['stage'][slot]}\n" in head
            assert f"\nlives: {info['lives'][slot]} (" in head
            rows = grid.splitlines()[1:]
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


def test_walls_and_bricks_differ_in_any_view():
    for view in (None, 31):
        env = gridcade.make("breakout", render_mode="text", view=view)
        env.reset(seed=0)
        rows = re.findall(r"^[ \d]\d (\S+)$", env.render(), re.M)
        assert [row.strip("_") for row in rows[:2]] == ["#" * 16, "#" + "B" * 14 + "#"]
        assert "\nB bricks\n# wall\n" in env.render()


def test_every_character_of_the_field_is_explained(game):
    env = gridcade.make(game, render_mode="text")
    env.reset(seed=0)
    agent = gridcade.Agent("expert", env)
    for _ in range(100):
        env.step(agent.act())
        field, _, legend = env.render().partition("What the characters mean")
        drawn = set("".join(re.findall(r"^[ \d]\d (\S+)", field, re.M)))
        assert drawn <= set(re.findall(r"^(\S) \w", legend, re.M))


def towards_a_dot(prompt):
    """Plays Pac-Man from the prompt alone."""
    things, exits = grids_of(prompt)
    start = tuple(map(int, re.search(r"^@ player .* at (\d+),(\d+)", prompt, re.M).groups()))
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
    result = gridcade.evaluate("pacman", Player(towards_a_dot), 1, max_episode_steps=200)
    assert result.unreadable == 0
    assert result.mean > 2 * gridcade.evaluate("pacman", max_episode_steps=200).mean


@pytest.mark.parametrize(
    "reply", ["Up-left", "fire? No: **up_left**.", "UPLEFT", "Action: left and up (no fire)"]
)
def test_a_reply_is_read_as_models_write_it(reply):
    names = gridcade.make("shooter").action_names
    assert names[action_in(reply, names)] == "up_left"


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        ('{"action": "left", "reason": "a ghost is to the right"}', "left"),
        ('```json\n{\n  "reason": "right is blocked",\n  "action": "UP"\n}\n```', "up"),
        ('{"action": "left", "previous_action": "up"}', "left"),
        ({"thought": "not down", "action": "up"}, "up"),
        ("**Action**: left\nThe ghost is coming up behind me.", "left"),
        ("**Action:** `left`", "left"),
        ("### Action\n\n__down__", "down"),
        ("<action>up</action> since a ghost is down there", "up"),
        ("<answer>\nup\n</answer>", "up"),
        ("Action: stay (the ball is moving left)", "noop"),
        ("Action: No-op", "noop"),
        ("Action: do nothing", "noop"),
        ("Action: move left to avoid the bullet on the right", "left"),
        ("Action: left - up is blocked", "left"),
        ("Action: left, up is blocked", "left"),
        ("Action: [north]", "up"),
        ("Previous action: up\nAction: left\nReason: a dot is there", "left"),
        ("Action: left. Wait, that is a wall.\nFinal action: right", "right"),
        ("<think>Action: up? It is blocked.</think>\nAction: down", "down"),
        ("Up is blocked, so the best move is right.", "right"),
        (r"The answer is $\boxed{\text{left}}$", "left"),
        ("Right, let me see. I\u2019ll go left because a ghost is up there.", "left"),
        ("left\n\nA ghost is to the right.", "left"),
        ('"down"', "down"),
        ('Final answer: {"action": "left", "reason": "right is a wall"}', "left"),
        ("Action: left\nIf the ghost follows, I will go up.", "left"),
        ("Go up to the energizer.", "up"),
        ("Thought: the ball is left Action: left", "left"),
        ("Recommended action: left", "left"),
        ('{"action": "left", "reason": "It is moving right, but it will bounce."}', "left"),
        ('{"action": "left", "reason": "It is far. Actually, the best move is to wait."}', "left"),
        ("<action>left</action> It is far, but falling.", "left"),
        ("Action: left (it is far, but falling)", "left"),
        ("Action: \u201cleft\u201d", "left"),
        ("Action: \u2018left\u2019", "left"),
        ("Action: left \u2705", "left"),
        ("\U0001f3ae Action: \u2b05\ufe0f left", "left"),
        ("Left \U0001f44d", "left"),
        ('{"action": "left"}\nWait, no, the ghost is there.', None),
        ('{"action": "left or right", "reason": "up is a wall"}', None),
        ("Action: left, but a ghost is there.", None),
        ("The best move is left to eat, but a ghost is there.", None),
        ("Right. The ghost is above me, so I need to flee.", None),
        ("Action: Right, I will go left", None),
        ("Up to now the ghost has not moved.", None),
        ("I should go left to eat, but a ghost is there.", None),
        ("Action: left or right", None),
        ("Action: left, or maybe up", None),
        ("Action: left, then up", None),
        ("Action: left/right", None),
        ("Action: left and right", None),
        ("Action: left?", None),
        ("Action: not left", None),
        ("Action: don't go left", None),
        ("Action: jump (a ghost is to the right)", None),
        ("Action: right now I am unsure", None),
        ("Action: 2", None),
        ("Action: left\nWait, no, the ghost is there.", None),
        ("Action: left (first)\nAction: up (second)", None),
        ('{"action": null, "reason": "left is a wall"}', None),
        ("Previous action: up", None),
        ("<think>I go left. But the ghost", None),
        ("A ghost is to the right.", None),
        ("I must not go left.", None),
        ("Should I go left?", None),
        ("I have one life left.", None),
        ("Left. Right. Up.", None),
        ("I go left. Actually, right is better.", None),
        ("If it comes closer, go up.", None),
    ],
)
@pytest.mark.parametrize("game", ["pacman", "twinbee"])
def test_a_decision_is_read_and_a_mention_is_not(game, reply, action):
    names = gridcade.make(game).action_names
    assert action_in(reply, names) == (action and names.index(action))


def test_every_action_is_read_by_its_names(game):
    env = gridcade.make(game)
    for names in (env.action_names, env.get_action_meanings()):
        for action, name in enumerate(names):
            for reply in (name, f"Action: {name}", f'{{"action": "{name}"}}'):
                assert action_in(reply, env.action_names) == action


def test_keys_that_the_game_lacks_are_not_dropped():
    for reply in ("Action: up_left", "Action: left and fire", "Action: left, shoot"):
        assert action_in(reply, gridcade.make("pacman").action_names) is None
