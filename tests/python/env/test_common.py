"""The common spaces, and batches of several games."""

import json
import pickle

import gymnasium as gym
import numpy as np
import pytest

import gridcade

GAMES = gridcade.games()


def test_the_slots_take_the_games_in_turn_in_one_space():
    envs = gridcade.make_vec(["pacman", "shooter"], 5, view=15, render_mode="rgb_array")
    obs, info = envs.reset(seed=[0] * 5)
    assert info["game"].tolist() == [0, 1, 0, 1, 0]
    assert envs.get_attr("game")[:2] == envs.games == ("pacman", "shooter")
    assert envs.get_attr("lives")[:2] == (3, 1)
    for slot, game in enumerate(envs.games):
        env = gridcade.make(game, common=True, view=15, render_mode="rgb_array")
        assert env.observation_space == envs.single_observation_space
        assert env.action_space == envs.single_action_space
        assert np.array_equal(env.reset(seed=0)[0], obs[slot])
        assert np.array_equal(env.render(), envs.render(slot)[0])


@pytest.mark.parametrize("view", [None, 9])
def test_a_common_plane_is_the_union_of_the_planes_with_its_role(game, view, cli):
    own, common = (gridcade.make_vec(game, 4, view=view, common=c) for c in (False, True))
    packed = gridcade.make_vec(game, 4, view=view, common=True, obs="packed")
    channels = json.loads(cli("list", game, "--json"))["games"][0]["channels"]
    agent = gridcade.Agent("expert", own, seed=0, epsilon=0.05)
    own.reset(seed=0)
    for step in range(500):
        planes = own.step(agent.act())[0]
        if step % 10:
            continue
        shown = common.set_state(own.get_state())
        bits = packed.set_state(own.get_state())
        assert np.array_equal(gridcade.unpack(bits, packed.obs_width), shown)
        for index, role in enumerate(common.channels[:-1]):
            sources = [i for i, channel in enumerate(channels) if role in channel["roles"]]
            if sources or not role.startswith("exit"):
                expected = np.zeros_like(shown[:, index])
                expected[:, : planes.shape[2], : planes.shape[3]] = planes[:, sources].any(1)
                assert np.array_equal(shown[:, index], expected), role


def test_a_game_without_a_maze_has_exits_where_it_has_keys_and_room():
    up, left, down, right = gridcade.make("breakout", common=True).reset(seed=0)[0][:4]
    assert not up.any() | down.any()
    assert left[:16, 1:16].all() & right[:16, :15].all()
    assert left.sum() == right.sum() == 15 * 16


@pytest.mark.parametrize(
    ("name", "held", "taken"),
    [
        ("breakout", "up_left_fire", "left"),
        ("breakout", "down", "noop"),
        ("pacman", "down_right", "down"),
        ("pacman", "right_fire", "right"),
        ("shooter", "bomb", "noop"),
        ("twinbee", "down_left_fire", "down_left_fire"),
    ],
)
def test_a_key_that_a_game_lacks_does_nothing(name, held, taken):
    common, own = gridcade.make(name, common=True), gridcade.make(name)
    for env, action in ((common, held), (own, taken)):
        env.reset(seed=0)
        env.step(env.action_names.index(action))
    assert common.get_state() == own.get_state()


def test_agents_and_replays_are_the_same_in_the_common_spaces(game):
    for agent in ("expert", "trained", "random"):
        own = gridcade.Replay.play(game, agent, 0, 150)
        assert gridcade.Replay.play(game, agent, 0, 150, common=True) == own


def test_one_agent_plays_every_game_of_a_batch():
    envs = gridcade.make_vec(GAMES, 5, obs="sparse")
    envs.reset(seed=[3] * 5)
    agent = gridcade.Agent("trained", envs)
    scores = [envs.step(agent.act())[4]["score"] for _ in range(150)][-1]
    assert scores.tolist() == [gridcade.Replay.play(g, "trained", 3, 150).score for g in GAMES]


def test_a_pickle_and_a_spec_make_the_same_batch():
    envs = gridcade.make_vec([*GAMES, "pacman"], 8, view=5, lives=3, levels=range(9), events=True)
    remade = gym.make_vec(envs.spec)
    np.testing.assert_equal(remade.reset(seed=0), envs.reset(seed=0))
    assert envs.current_info()["lives"].tolist() == [3] * 8
    envs.copy_state(2, 5, seeds=None)
    envs.set_options([3], lives=1)
    other = pickle.loads(pickle.dumps(envs))
    assert other.get_state(5) == envs.get_state(2)
    for actions in np.random.default_rng(0).integers(19, size=(300, 8)):
        np.testing.assert_equal(other.step(actions), envs.step(actions))


def test_a_games_own_option_is_set_in_that_games_slots():
    envs = gridcade.make_vec(["pacman", "shooter"], 4, max_episode_steps=20)
    envs.set_options(indices=[0], ghosts=1)
    envs.set_attr("shields", [None, 2, None, [3, 4]])
    assert envs.get_attr("ghosts") == (1, None, 4, None)
    assert envs.get_attr("shields") == (None, 2, None, [3, 4])
    assert "ghosts" not in envs.options

    _, info = envs.reset(seed=[5] * 4)
    assert info["ghosts"].tolist() == [1, 0, 4, 0]
    assert info["_ghosts"].tolist() == (~info["_shields"]).tolist() == [True, False] * 2
    alone = gridcade.make("pacman", common=True, ghosts=1)
    alone.reset(seed=5)
    assert envs.get_state(0) == [alone.get_state()] != envs.get_state(2)

    other = pickle.loads(pickle.dumps(envs))
    assert other.get_attr("ghosts") == envs.get_attr("ghosts")
    for actions in np.random.default_rng(0).integers(19, size=(50, 4)):
        np.testing.assert_equal(other.step(actions), envs.step(actions))

    assert envs.reset(options={"ghosts": [2, None, 3, None]})[1]["ghosts"].tolist() == [2, 0, 3, 0]
    only_pacman = np.array([True, False] * 2)
    info = envs.reset(options={"ghosts": 2, "reset_mask": only_pacman})[1]
    assert info["ghosts"].tolist() == [2, 0, 2, 0]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda envs: gridcade.make_vec(envs.games, 2, ghosts=2), "no option 'ghosts'"),
        (lambda envs: gridcade.make_vec(envs.games, 2, common=False), "need the common"),
        (lambda envs: gridcade.make_vec(envs.games, 2, obs="rgb"), "common spaces have"),
        (lambda envs: gridcade.make_vec(envs.games), "leaves out"),
        (lambda envs: gridcade.make_vec([], 2), "one of"),
        (lambda envs: gridcade.make(envs.game), "make_vec"),
        (lambda envs: gridcade.evaluate(envs.game), "one game"),
        (lambda envs: envs.set_options(lives=2, ghosts=2), "shooter has no option 'ghosts'"),
        (lambda envs: envs.set_options([0, 1], ghosts=2), "slot 1 plays shooter"),
        (lambda envs: envs.set_options([], lives=2, gosts=2), "no option 'gosts'.*ghosts.*shields"),
        (lambda envs: envs.set_attr("ghosts", [1, 2, 3]), "slot 1 plays shooter"),
        (lambda envs: envs.reset(options={"ghosts": 2}), "no option 'ghosts'"),
        (lambda envs: envs.copy_state(0, 1, seeds=None), "slot 0 plays pacman"),
        (lambda envs: envs.set_state(envs.get_state([2, 0]), [0, 1]), "slot 1: it is of pacman"),
        (lambda envs: envs.step([0, 19, 0]), r"actions\[1\] is 19"),
    ],
)
def test_a_mistake_names_its_cause_and_changes_nothing(mistake, message):
    envs = gridcade.make_vec(["pacman", "shooter"], 3)
    envs.reset(seed=0)
    before = pickle.dumps(envs)
    with pytest.raises((ValueError, TypeError), match=message):
        mistake(envs)
    assert pickle.dumps(envs) == before
