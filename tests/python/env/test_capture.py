"""Several players, through the one game that has them."""

import csv
import functools
import json
import pickle
import re
import shutil
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import gridcade

FORMATS = [
    {},
    {"obs": "packed"},
    {"obs": "sparse"},
    {"obs": "objects"},
    {"obs": "rgb"},
    {"view": 31},
    {"common": True},
]
POLICY = Path(__file__).parents[3] / "agents/learn/policies/capture-v0.safetensors"
SWAPPED = [2, 3, 0, 1]


def match(seed=0, **options):
    envs = gridcade.make_vec("capture", 4, autoreset_mode="Disabled", **options)
    return envs, envs.reset(seed=[seed] * 4)[0]


def played(seed, agent="expert:epsilon=0.1"):
    return np.array(gridcade.Replay.play("capture", agent, seed, opponent=None).actions)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_batch_is_zero_sum_and_equals_its_matches_at_any_thread_count(mode):
    options = {"obs": "packed", "autoreset_mode": mode, "sticky_actions": 0.1, "events": True}
    seeds = np.repeat(np.arange(35), 4).tolist()
    batch = gridcade.make_vec("capture", 140, num_threads=3, **options)
    last = gridcade.make_vec("capture", 4, **options)
    batch.reset(seed=seeds), last.reset(seed=seeds[-4:])
    agent, scored, ends = gridcade.Agent("greedy", batch, 0), 0, 0
    for _ in range(320):
        actions = agent.act()
        obs, reward, terminated, truncated, info = batch.step(actions)
        alone = last.step(actions[-4:])
        assert np.array_equal(obs[-4:], alone[0])
        assert np.array_equal(reward[-4:], alone[1])
        for numbers in (reward.reshape(-1, 4), info["score"].reshape(-1, 4)):
            assert np.array_equal(numbers, numbers[:, :1] * [1, 1, -1, -1])
        assert np.array_equal(terminated, terminated[::4].repeat(4))
        assert not truncated.any()
        scored, ends = scored + abs(reward).sum(), ends + terminated.sum()
    assert scored > 1000
    assert ends >= 140


@pytest.mark.parametrize("options", FORMATS, ids=str)
def test_with_the_teams_exchanged_the_match_is_mirrored(options):
    for seed in range(3):
        (one, _), (other, _) = match(seed, **options), match(seed, **options)
        for actions in played(seed):
            if options.get("common"):
                actions = np.array([0, 1, 3, 2, 4])[actions]
            for ours, theirs in zip(
                one.step(actions)[:3], other.step(actions[SWAPPED])[:3], strict=True
            ):
                assert np.array_equal(ours, theirs[SWAPPED])
        assert ours.all()


@pytest.mark.parametrize("options", FORMATS, ids=str)
def test_no_format_shows_an_opponent_who_is_out_of_sight(options):
    """In one match the second team walks about at home, and in the other it stays."""
    (still, _), (moving, first) = (match(render_mode="text", **options) for _ in range(2))
    random = np.random.default_rng(0)
    for _ in range(10):
        seen = moving.step([0, 0, *random.integers(1, 5, 2)])[0]
        assert np.array_equal(seen[:2], still.step([0] * 4)[0][:2])
        assert moving.render([0, 1]) == still.render([0, 1])
    assert not np.array_equal(seen[2:], still.observe()[2:])
    assert first.shape == seen.shape


def test_an_opponent_is_shown_exactly_when_it_is_within_five_cells_of_the_team():
    envs, _ = match(3)
    player, threats, prey = map(envs.channels.index, ("player", "threats", "prey"))
    counts = set()
    for actions in played(3):
        obs = envs.step(actions)[0]
        own = [np.argwhere(obs[row, player])[0] for row in (0, 1)]
        others = [np.argwhere(obs[row, player, ::-1, ::-1])[0] for row in (2, 3)]
        near = {tuple(at) for at in others if min(abs(at - cell).sum() for cell in own) <= 5}
        assert {*map(tuple, np.argwhere(obs[0, threats] | obs[0, prey]))} == near
        counts.add(len(near))
    assert counts == {0, 1, 2}


def test_an_opponent_leaves_one_teams_rows_and_plays_as_that_agent_would():
    whole, _ = match(5)
    team = gridcade.make_vec("capture", 2, opponent="expert")
    team.reset(seed=[5, 5])
    expert, greedy = gridcade.Agent("expert", whole), gridcade.Agent("greedy", team)
    ended = False
    while not ended:
        actions = greedy.act()
        obs, _, terminated, _, info = team.step(actions)
        assert np.array_equal(obs, whole.step([*actions, *expert.act()[2:]])[0][:2])
        ended = terminated[0]
    assert (team.rows, whole.rows) == (2, 4)
    assert info["score"][0] < 0


def test_one_environment_is_one_seat():
    env = gym.make("Gridcade/Capture-v0", opponent="random").unwrapped
    assert env.options == {"opponent": "random", "teammate": "expert"}
    check_env(env)


def test_a_snapshot_or_a_pickle_has_the_same_future_against_a_random_opponent():
    envs = gridcade.make_vec("capture", 4, opponent="expert:epsilon=0.5", obs="objects")
    envs.reset(seed=0)
    agent = gridcade.Agent("greedy", envs)
    for _ in range(30):
        envs.step(agent.act())
    twin = pickle.loads(pickle.dumps(envs))
    # One row's snapshot, or copy, brings its whole match.
    envs.set_state(envs.get_state(1), 2)
    twin.copy_state(0, 3, seeds=None)
    for _ in range(100):
        actions = agent.act()
        obs = envs.step(actions)[0]
        assert np.array_equal(obs, twin.step(actions)[0])
        assert np.array_equal(obs[:2], obs[2:])


def test_shaped_rewards_add_up_to_the_score():
    envs, _ = match(1, reward="shaped")
    steps = [envs.step(actions) for actions in played(1)]
    rewards = np.array([step[1] for step in steps])
    assert np.array_equal(rewards.sum(0), steps[-1][4]["score"])
    assert (rewards != rewards.round()).any()


def test_each_episode_has_a_new_maze_unless_levels_are_given():
    assert not np.array_equal(match(0)[1], match(1)[1])
    assert np.array_equal(match(0, levels=[7])[1], match(1, levels=[7])[1])


def test_a_replay_holds_every_seats_actions_and_needs_no_agent(tmp_path):
    options = {"opponent": "expert:epsilon=0.02", "sticky_actions": 0.02}
    result = gridcade.evaluate("capture", "greedy", 3, **options)
    replay = gridcade.Replay.play("capture", "greedy", result.seeds[2], **options)
    assert replay.score == result.scores[2] < 0
    assert np.shape(replay.actions) == (result.lengths[2], 4)
    assert "opponent" not in replay.options
    replay.save(path := tmp_path / "a.replay")
    assert gridcade.Replay.load(path) == replay
    assert len(gridcade.film(path, tmp_path / "a.gif", steps=3, show_obs=True).actions) == 3

    file = json.loads(path.read_text())
    path.write_text(json.dumps(file | {"options": {"opponent": str(tmp_path)}}))
    with pytest.raises(ValueError, match="an option that no replay holds"):
        gridcade.Replay.load(path)


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda: gridcade.make_vec("capture", 6), "multiple of 4"),
        (lambda: gridcade.make_vec("capture", 3, opponent="noop"), "multiple of 2"),
        (lambda: gridcade.make_vec("capture", 4, teammate="noop"), "needs an opponent"),
        (lambda: gridcade.make("capture", opponent="nobody"), "opponent: there is no agent"),
        (lambda: gridcade.make("capture", opponent=print), "every player a row"),
        (lambda: gridcade.make("capture", lives=2), "from 1 to 1"),
        (lambda: gridcade.make("pacman", opponent="noop"), "no option 'opponent'"),
        (lambda: gridcade.make("pacman", reward="shaped"), "points, sign"),
        (lambda: gridcade.evaluate("pacman", "greedy"), "no greedy player"),
        (lambda: gridcade.make_vec(["capture", "pacman"], 8), "several players"),
        (lambda: match()[0].reset(options={"reset_mask": np.arange(4) < 2}), "one match"),
        (lambda: match()[0].set_options([1], levels=[3]), "one match"),
        (lambda: gridcade.Replay.from_actions("capture", 0, [1, 2] * 2), "each step takes 4"),
        (lambda: match()[0].set_attr("levels", [1, 1, 1, 2]), "given different options"),
        (
            lambda: match()[0].set_state([match(seed)[0].get_state(0)[0] for seed in range(4)]),
            "given different matches",
        ),
    ],
)
def test_a_mistake_is_named(act, message):
    with pytest.raises((ValueError, TypeError), match=message):
        act()


def test_a_tournament_shows_a_function_only_its_own_team(cli, tmp_path, monkeypatch):
    (tmp_path / "pupil.py").write_text(
        "def act(obs):\n    assert obs.shape == (2 * 5, 15, 13, 24)\n    return [4] * len(obs)\n"
    )
    monkeypatch.chdir(tmp_path)
    words = ("eval", "capture", "--agent", "python:pupil.act,expert,greedy", "--episodes", 5)
    result = json.loads(cli(*words, "--json"))
    ratings = {one["agent"]: one["rating"] for one in result["agents"]}
    assert sorted(ratings, key=ratings.get) == ["python:pupil.act", "greedy", "expert"]
    assert [one["losses"]["matches"] for one in result["pairings"][:2]] == [10, 10]
    matches = list(csv.DictReader(cli(*words, "--csv").splitlines()))
    assert len(matches) == 30
    assert len({one["seed"] for one in matches}) == 5
    assert "100% (57-100)" in cli(*words)
    assert "cut off 30 of the matches" in cli(*words, "--set", "max_episode_steps=9")


ENTRANTS = """
def homebody(obs):
    assert obs.shape[1:] == (192,)
    return [4] * len(obs)

homebody.options = {"obs": "sparse", "levels": "0:1", "max_episode_steps": 50}

def tiring(obs, episode_start, starts=[]):
    starts.extend(filter(None, episode_start[:1]))
    return [0 // (len(starts) < 3)] * len(obs)

def floats(obs):
    return [1.5] * len(obs)

def seven(obs):
    return [7] * len(obs)
"""


@pytest.fixture
def tournament(cli, tmp_path, monkeypatch):
    (tmp_path / "entrants.py").write_text(ENTRANTS)
    (tmp_path / "unparsed.py").write_text("def act(:")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield functools.partial(cli, "eval", "capture", "--episodes=3", "--agent")
    sys.modules.pop("entrants", None)


def test_no_entrant_chooses_a_tournaments_rules(tournament):
    alone = json.loads(tournament("expert,greedy", "--json"))
    result = json.loads(tournament("python:entrants.homebody,expert,greedy", "--json"))
    assert result["options"] == alone["options"] == {"max_episode_steps": 10_000}
    assert result["pairings"][-1] == alone["pairings"][0]
    table = tournament("noop,expert", "--set=levels=0:5", "--set=view=5")
    assert "The options of capture: levels=0:5 max_episode_steps=10000 view=5" in table
    assert re.search("expert +[0-9,]+ +reads the whole state", table)


def test_an_entrant_that_fails_is_named_and_the_others_are_ranked_without_it(tournament):
    errors = {
        "python:unparsed.act": "SyntaxError",
        "python:entrants.floats": "integer",
        "python:entrants.tiring": "ZeroDivisionError",
    }
    agents = "noop,python:entrants.floats,python:entrants.tiring,greedy,python:unparsed.act,random"
    result = json.loads(tournament(agents, "--json"))
    left_out = {one["agent"]: one["error"] for one in result.pop("left_out")}
    assert left_out.keys() == errors.keys()
    assert all(errors[agent] in left_out[agent] for agent in errors)
    assert result | {"left_out": []} == json.loads(tournament("noop,greedy,random", "--json"))
    refusal = tournament("expert,python:entrants.seven", status=2)
    assert "python:entrants.seven: actions[0] is 7" in refusal


@pytest.mark.parametrize("sight", [{"view": 5}, {"hide": "threats"}, {"flicker": 0.3}], ids=str)
def test_a_trained_opponent_sees_no_more_than_the_player(sight):
    result = gridcade.evaluate("capture", "trained", 4, opponent="trained", **sight)
    assert result.scores.tolist() == [0] * 4
    replay = result.replay(0)
    own = [step[:2] for step in replay.actions]
    again = gridcade.Replay.from_actions("capture", replay.seed, own, **result.options)
    assert again == replay


@pytest.mark.parametrize("form", ["{}", "{}:epsilon=0.1", "trained:policy={}"])
def test_a_pickle_keeps_the_opponent_that_it_began_with(form, tmp_path):
    path = shutil.copy(POLICY, tmp_path / "rival.safetensors")
    envs = gridcade.make_vec("capture", 2, opponent=form.format(path))
    envs.reset(seed=0)
    path.write_bytes(b"Another checkpoint.")
    twin = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(envs))))
    assert twin.options == envs.options
    for _ in range(60):
        envs.step([0, 0]), twin.step([0, 0])
    assert twin.get_state() == envs.get_state()


def test_with_an_opponent_eval_scores_each_agent_against_it(cli):
    table = cli("eval", "capture", "--agent", "noop,expert", "--set", "opponent=greedy")
    assert "less those of its opponent: greedy" in table


def test_the_trained_policy_beats_both_scripted_teams():
    for opponent, least in (("greedy", 0.9), ("expert", 0.6)):
        scores = gridcade.evaluate("capture", "trained", opponent=opponent).scores
        assert (scores > 0).mean() >= least
