"""What `hide` and `flicker` keep from an agent, in every format and by every route."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import gridcade
from gridcade import _native
from gridcade.train import Checkpoint

STORED_RUN = Path(__file__).parents[2] / "fixtures" / "stored" / "0.2.0" / "run"
GAMES = [*gridcade.games(), *gridcade.games("minatar")]


def play(game, steps=60, envs=4, **options):
    """Observations, and what else happened, under actions that depend on nothing."""
    batch = gridcade.make_vec(game, envs, sticky_actions=0.1, max_episode_steps=40, **options)
    seen, rest = [batch.reset(seed=1)[0]], []
    for actions in np.random.default_rng(0).integers(3, size=(steps, envs)):
        obs, reward, terminated, truncated, _ = batch.step(actions)
        seen.append(obs)
        rest.append((reward.tolist(), terminated.tolist(), truncated.tolist()))
    return np.array(seen), [*rest, batch.get_state()]


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("options", [{}, {"view": 7}, {"obs": "packed"}], ids=str)
def test_only_the_named_planes_are_blank_and_the_game_goes_the_same(game, options):
    channels = gridcade.make(game).channels
    whole, trajectory = play(game, **options)
    for hidden in ([0], [1, len(channels) - 1]):
        seen, own = play(game, hide=[channels[i] for i in hidden], **options)
        expected = whole.copy()
        expected[:, :, hidden] = 0
        assert np.array_equal(seen, expected) and own == trajectory


@pytest.mark.parametrize("game", [*GAMES, "breakout+pacman", "pacman+shooter"])
def test_every_name_means_the_same_when_it_is_stored(game):
    own = gridcade.make(game.rpartition("+")[2])
    names = ["lives"] if "+" in game else [*own.channels, *(f"gauges.{g}" for g in own.gauges)]
    for name in ("gauges", *names):
        envs = gridcade.make_vec(game, 2, hide=name)
        again = gridcade.make_vec(game, 2, **envs.options)
        assert envs.options["hide"] == name and envs.rules == again.rules
        assert np.array_equal(envs.reset(seed=0)[0], again.reset(seed=0)[0])


def test_a_plane_and_a_gauge_of_one_name_are_hidden_apart():
    whole, plane, gauge = (
        gridcade.make("pacman", hide=name).reset(seed=0)[0]
        for name in (None, "dots", "gauges.dots")
    )
    changed = [np.flatnonzero((one != whole).any((1, 2))).tolist() for one in (plane, gauge)]
    assert changed == [[gridcade.make("pacman").channels.index("dots")], [len(whole) - 1]]


def test_one_gauge_can_be_hidden():
    expected, _ = play("breakout")
    assert expected[:, :, -1, 1].any()
    expected[:, :, -1, 1] = 0
    assert np.array_equal(play("breakout", hide="speed")[0], expected)


@pytest.mark.parametrize("options", [{}, {"obs": "sparse"}, {"common": True}, {"view": 5}], ids=str)
def test_states_that_differ_only_in_what_is_hidden_look_the_same(options):
    def first(hide):
        envs = gridcade.make_vec("breakout", 20, hide=hide, **options)
        obs, _ = envs.reset(seed=0, options={"lives": [1, 5] * 10})
        texts = {envs._native.text(slot) for slot in range(20)}
        return len({row.tobytes() for row in obs}), len(texts)

    assert first(["ball", "course", "lives"]) == (1, 1)
    assert min(first(["ball", "course"])) > 1


@pytest.mark.parametrize("obs", ["planes", "packed", "sparse", "objects", "rgb"])
def test_flicker_blanks_the_same_steps_in_every_format(obs):
    is_blank = ~play("pacman", flicker=0.3)[0].any((2, 3, 4))
    expected, trajectory = play("pacman", obs=obs)
    expected[is_blank] = 0
    seen, own = play("pacman", obs=obs, flicker=0.3)
    assert np.array_equal(seen, expected) and own == trajectory and is_blank.any()


def test_flicker_is_independent_between_steps_slots_and_episodes():
    envs = gridcade.make_vec("shooter", 200, obs="packed", flicker=0.25, max_episode_steps=9)
    steps = [envs.reset(seed=0)[0], *(envs.step([0] * 200)[0] for _ in range(299))]
    is_blank = ~np.array(steps).any((2, 3, 4))
    assert is_blank.mean() == pytest.approx(0.25, abs=0.01)
    for shift, axis in ((1, 0), (10, 0), (1, 1)):
        assert (is_blank & np.roll(is_blank, shift, axis)).mean() == pytest.approx(
            1 / 16, abs=0.005
        )


def test_a_snapshot_and_a_pickle_carry_the_flicker():
    env, other = (gridcade.make("pacman", flicker=0.5, hide="dots") for _ in range(2))
    env.reset(seed=3)
    for _ in range(10):
        obs = env.step(2)[0]
    assert np.array_equal(other.set_state(env.get_state()), obs)
    futures = [
        [one.step(1)[0] for _ in range(30)] for one in (pickle.loads(pickle.dumps(env)), other, env)
    ]
    assert np.array_equal(futures[0], futures[2]) and np.array_equal(futures[1], futures[2])


def test_the_text_and_the_rules_say_what_is_kept_back():
    env = gridcade.make("breakout", render_mode="text", hide=["course", "speed"], flicker=0.5)
    pairs = [(env.reset(seed=seed)[0].any(), env.render()) for seed in range(10)]
    assert {text for seen, text in pairs if not seen} == {"Nothing can be seen in this step.\n"}
    text = next(text for seen, text in pairs if seen)
    assert (
        text.endswith("Not shown: course, the gauge speed.\n")
        and "*" not in text
        and "stage" not in text
    )
    assert "not shown: course, the gauge speed" in env.rules and "seen in a step: 0.5" in env.rules


@pytest.mark.parametrize("sight", [{"hide": "course"}, {"flicker": 0.4}], ids=str)
def test_the_trained_agent_sees_what_a_function_would(sight):
    def scores(agent, **options):
        return gridcade.evaluate("breakout", agent, 10, **options).scores.tolist()

    expected = scores(Checkpoint.load(STORED_RUN).policy(), obs="sparse", **sight)
    trained = f"trained:policy={STORED_RUN}"
    assert scores(trained, **sight) == expected != scores(trained)


def test_a_result_says_that_the_expert_sees_everything(cli):
    words = ["eval", "breakout", "--agent=expert", "--episodes=1", "--set=hide=course,ball"]
    words += ["--set=max_episode_steps=9"]
    assert "Nothing is hidden from agents that read the whole state: expert" in cli(*words)
    assert json.loads(cli(*words, "--json"))["results"][0]["options"]["hide"] == "ball+course"
    assert "whole state" in repr(
        gridcade.evaluate("breakout", "planner", 1, flicker=1, max_episode_steps=2)
    )


@pytest.mark.parametrize(
    "typed", ["Course, ball", ("ball", "course", "ball"), "['ball', 'course']"]
)
def test_names_are_read_however_they_are_typed(typed):
    assert gridcade.make("breakout", hide=typed).options == {"hide": "ball+course"}


def test_nothing_to_hide_is_no_option():
    for nothing in ([], None, ""):
        assert (
            _native.single_options(gridcade.make("breakout", hide=nothing, flicker=0).options) == {}
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hide": ["ball", "curse"]}, "hide has 'curse', which breakout lacks; its planes are: t"),
        ({"hide": "ball", "obs": "objects"}, "hide needs obs=planes"),
        ({"hide": "ball", "obs": "rgb"}, "hide needs obs=planes"),
        ({"flicker": 1.5}, "flicker"),
    ],
)
def test_what_cannot_be_hidden_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        gridcade.make("breakout", **options)


def test_watch_and_record_show_what_the_agent_sees(cli, tmp_path):
    words = ["breakout", "--set=max_episode_steps=5", "--show-obs"]
    assert "Not shown: ball." in cli("watch", *words, "--set=hide=ball")
    gridcade.Replay.play("breakout", "noop", 0, 3).save(tmp_path / "a.replay")
    said = cli("watch", "--replay", tmp_path / "a.replay", "--show-obs", "--set=hide=ball")
    assert "Not shown: ball." in said
    pictures = set()
    for sight in ("hide=none", "hide=ball", "flicker=1"):
        cli("record", *words, "--set", sight, "-o", tmp_path / "a.png")
        pictures.add((tmp_path / "a.png").read_bytes())
    assert len(pictures) == 3
