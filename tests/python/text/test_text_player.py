"""obs="text", and language models as players."""

import json
import threading
import zlib

import pytest

import gridcade
from gridcade.text import Player

SHORT = {"max_episode_steps": 12}


class Model:
    """Its reply depends on the prompt alone. It fails when it has answered `limit` times."""

    def __init__(self, limit=None):
        self.prompts, self.limit, self.lock = [], limit, threading.Lock()

    def __call__(self, prompt):
        with self.lock:
            if len(self.prompts) == self.limit:
                raise ConnectionError("over quota")
            self.prompts.append(prompt)
        return ["Action: left", "Action: right", "Hmm."][zlib.crc32(prompt.encode()) % 3]


def actions_of(result):
    return [result.replay(episode).actions for episode in range(len(result.scores))]


def test_a_function_gets_strings_in_evaluate_and_record(tmp_path):
    seen = []

    def policy(texts, episode_start):
        seen.append((list(texts), episode_start.tolist()))
        return [texts.action_names.index("left")] * len(texts)

    result = gridcade.evaluate("pacman", policy, 3, num_envs=2, obs="text", view=5, **SHORT)
    env = gridcade.make("pacman", render_mode="text", **result.options)
    env.reset(seed=result.seeds[1])
    assert seen[0][0][1] == env.render()
    assert [starts for _, starts in seen[:2]] == [[True, True], [False, False]]
    assert seen[-1][0][1] == ""
    assert gridcade.record("pacman", policy, tmp_path / "a.gif", obs="text", steps=3).score > 0


def test_an_unreadable_reply_is_played_as_noop_and_counted(game):
    replies = iter(["Hmm.", None, "", "Leftovers", "left"])
    prompts = []
    player = Player(lambda text: prompts.append(text) or next(replies))
    result = gridcade.evaluate(game, player, 1, max_episode_steps=5)
    assert (result.replies, result.unreadable) == (5, 4)
    assert "4 of 5 replies unreadable" in repr(result)
    assert result.replay(0).actions == (0, 0, 0, 0, gridcade.make(game).action_names.index("left"))
    assert gridcade.make(game, max_episode_steps=5).rules in prompts[0]


def test_history_and_repeat():
    model = Model()
    result = gridcade.evaluate("breakout", Player(model, history=2, repeat=3), 2, 0, 1, **SHORT)
    assert [prompt.count("You played") for prompt in model.prompts] == [0, 1, 2, 2] * 2
    for actions in actions_of(result):
        assert actions == tuple(action for action in actions[::3] for _ in range(3))


def test_it_asks_about_several_episodes_at_once_with_the_same_result():
    alone = actions_of(gridcade.evaluate("breakout", Player(Model()), 4, **SHORT))
    model, meeting, sizes = Model(), threading.Barrier(4, timeout=20), set()

    def waits_for_the_others(prompt):
        meeting.wait()
        return model(prompt)

    def takes_a_list(prompts):
        sizes.add(len(prompts))
        return map(model, prompts)

    for player in (
        Player(waits_for_the_others, at_once=4),
        Player(takes_a_list, at_once=3, batched=True),
    ):
        assert actions_of(gridcade.evaluate("breakout", player, 4, **SHORT)) == alone
    assert sizes == {3, 1}


@pytest.mark.parametrize("at_once", [1, 3])
@pytest.mark.parametrize("with_file", [True, False])
def test_after_an_exception_nothing_is_asked_again(tmp_path, at_once, with_file):
    whole = gridcade.evaluate("breakout", Player(Model(), history=1), 4, **SHORT)
    model = Model(limit=17)
    how = {
        "history": 1,
        "at_once": at_once,
        "transcript": tmp_path / "a.jsonl" if with_file else None,
    }
    player = Player(model, **how)
    with pytest.raises(ConnectionError):
        gridcade.evaluate("breakout", player, 4, **SHORT)
    model.limit = None
    again = gridcade.evaluate(
        "breakout", Player(model, **how) if with_file else player, 4, 0, 3, **SHORT
    )
    assert len(model.prompts) == again.replies == 48
    assert (actions_of(again), again.unreadable) == (actions_of(whole), whole.unreadable)


@pytest.mark.parametrize(
    ("change", "asked"),
    [
        (lambda text: text[:-20], 1),
        (lambda text: text[:-1], 0),
        (lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n") + b"\r\n", 0),
    ],
)
def test_a_transcript_that_was_cut_short_or_saved_again_goes_on(tmp_path, change, asked):
    path = tmp_path / "a.jsonl"
    gridcade.evaluate("breakout", Player(Model(), transcript=path), 1, **SHORT)
    path.write_bytes(change(path.read_bytes()))
    for episodes, expected in ((1, asked), (2, 12), (2, 0)):
        model = Model()
        gridcade.evaluate("breakout", Player(model, transcript=path), episodes, **SHORT)
        assert len(model.prompts) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("my notes", "not a Gridcade transcript"),
        ('{"format": "gridcade transcript", "format_version": 2}\n', "upgrade Gridcade"),
        ('{"format": "gridcade transcript", "format_version": 1}\n{}\n', "line 2 .* is damaged"),
    ],
)
def test_another_file_is_refused_and_left_alone(tmp_path, content, message):
    (path := tmp_path / "a.jsonl").write_text(content)
    with pytest.raises(ValueError, match=message):
        Player(Model(), transcript=path)
    assert path.read_text() == content


def test_a_failed_call_is_asked_again_and_spoils_no_other_reply():
    answers, asked = [[None, 5, "left"], ["left", "left"]], []
    player = Player(
        lambda prompts: asked.append(len(prompts)) or answers.pop(0), at_once=3, batched=True
    )
    with pytest.raises(TypeError):
        gridcade.evaluate("breakout", player, 3, max_episode_steps=1)
    assert gridcade.evaluate("breakout", player, 3, max_episode_steps=1).unreadable == 0
    assert asked == [3, 2]


@pytest.mark.parametrize("blank", ["", " \n"])
def test_a_blank_reply_is_asked_for_again_on_resuming(blank, tmp_path):
    for reply, unreadable in ((blank, 2), ("left", 0), (blank, 0)):
        player = Player(lambda _, reply=reply: reply, transcript=tmp_path / "a.jsonl")
        assert (
            gridcade.evaluate("breakout", player, 1, max_episode_steps=2).unreadable == unreadable
        )


def test_the_command_line_counts_unreadable_replies(cli, tmp_path, monkeypatch):
    (tmp_path / "mute.py").write_text(
        "import gridcade\nplayer = gridcade.text.Player(lambda _: '?')\n"
    )
    monkeypatch.chdir(tmp_path)
    words = ["eval", "breakout", "--agent", "python:mute.player,random", "--episodes", 2]
    words += ["--set", "max_episode_steps=5", "--set", "obs=text"]
    assert "10 of 10 replies were unreadable" in cli(*words)
    assert json.loads(cli(*words, "--json"))["results"][0]["unreadable"] == 10


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda: Player(Model(), repeat=0), "at least 1"),
        (lambda: Player(Model(), prompt='{screen} {"action": 1}'), "must be doubled"),
        (lambda: gridcade.evaluate("pacman", Player(Model()), obs="rgb"), "reads text"),
        (lambda: gridcade.evaluate("pacman", Player(lambda _: object())), "must return text"),
        (lambda: gridcade.evaluate("pacman", Player(lambda _: [], batched=True)), "as many"),
    ],
)
def test_a_mistake_is_named(act, message):
    with pytest.raises((ValueError, TypeError), match=message):
        act()
