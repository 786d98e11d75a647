"""MinAtar's games as Gridcade's own. tests/minatar compares them with the original."""

import json

import numpy as np
import pytest

import gridcade

GAMES = gridcade.games("minatar")


def test_the_family_is_named_together_and_is_not_among_the_default_games(cli):
    names = ["asterix", "breakout", "freeway", "seaquest", "space_invaders"]
    assert [f"minatar_{name}" for name in names] == GAMES
    assert not {*GAMES} & {*gridcade.games()}
    said = json.loads(cli("eval", "MinAtar", "pacman", "--episodes=2", "--json"))
    assert [result["game"] for result in said["results"]] == [*GAMES, "pacman"]
    assert gridcade.make_vec(["minatar", "pacman"], 6).games == (*GAMES, "pacman")
    assert "minatar stands for: minatar_asterix, " in cli("list")
    assert "takes one game, and minatar is several" in cli("watch", "minatar", status=2)
    with pytest.raises(ValueError, match="no family 'atari'; the families are: memory, minatar, "):
        gridcade.games("atari")


@pytest.mark.parametrize(("game", "channels"), [*zip(GAMES, [4, 4, 7, 10, 6], strict=True)])
def test_it_has_minatars_channels_and_actions(game, channels):
    env = gridcade.make(game)
    assert env.observation_space.shape == (channels, 10, 10) and len(env.channels) == channels
    assert env.action_names == ("noop", "left", "up", "right", "down", "fire")
    assert env.gauges == () and env.options == {} and "chosen one: 0.1" in env.rules
    assert gridcade.make(game, sticky_actions=0, difficulty_ramping=False).options == {
        "sticky_actions": "0",
        "difficulty_ramping": "0",
    }
    assert gridcade.make(game, sticky_actions=0.10, difficulty_ramping=True).options == {}


def test_in_a_mixed_batch_each_game_keeps_its_own_default_of_sticky_actions():
    games = ["pacman", "minatar_asterix"]
    for order in (games, games[::-1]):
        mixed = gridcade.make_vec(order, 2)
        singles = [gridcade.make(game, common=True) for game in order]
        mixed.reset(seed=[1, 1])
        for env in singles:
            env.reset(seed=1)
        for step in range(10):
            mixed.step([1 + step % 4] * 2)
            for env in singles:
                env.step(1 + step % 4)
        assert mixed.get_state() == [env.get_state() for env in singles]


@pytest.mark.parametrize("agent", ["random", "expert", "trained", "planner", "cycle:1,2,0"])
def test_with_minimal_actions_agents_and_replays_number_them_as_the_environment_does(agent):
    game = "minatar_breakout"
    env = gridcade.make(game, minimal_actions=True)
    assert env.action_names == ("noop", "left", "right")
    env.reset(seed=3)
    player, actions, ended = gridcade.Agent(agent, env, seed=0), [], False
    while not ended and len(actions) < 200:
        actions.append(player.act())
        *_, ended, _, info = env.step(actions[-1])
    assert agent != "cycle:1,2,0" or actions[:3] == [1, 2, 0]
    replay = gridcade.Replay.from_actions(game, 3, actions, minimal_actions=True)
    assert replay.score == info["score"]
    assert list(replay.actions) == [[0, 1, 3][action] for action in actions]


def test_minimal_actions_is_refused_where_it_means_nothing():
    with pytest.raises(ValueError, match="pacman has no option 'minimal_actions'"):
        gridcade.make("pacman", minimal_actions=True)
    with pytest.raises(ValueError, match="common spaces have their own actions"):
        gridcade.make("minatar_asterix", minimal_actions=True, common=True)
    with pytest.raises(ValueError, match=r"actions 0-2 \(noop, left, right\)"):
        gridcade.evaluate("minatar_breakout", "constant:3", minimal_actions=True)


def test_a_common_action_drops_the_keys_that_do_nothing():
    env = gridcade.make("minatar_breakout", common=True, sticky_actions=0)
    env.reset(seed=0)
    obs = env.step(env.action_names.index("up_left_fire"))[0]
    assert obs[env.channels.index("player"), 9, 3]


@pytest.mark.parametrize("game", GAMES)
def test_the_objects_are_what_the_planes_show_and_keep_their_rows(game):
    planes, objects = gridcade.make(game), gridcade.make(game, obs="objects")
    planes.reset(seed=0)
    before = objects.reset(seed=0)[0]
    expert, followed, jumps = gridcade.Agent("expert", planes), 0, 0
    unlisted = ("trail", "speed", "sub_back", "gauge")
    listed = [i for i, name in enumerate(planes.channels) if not any(map(name.count, unlisted))]
    for _ in range(800):
        obs, _, ended, _, _ = planes.step(action := expert.act())
        table = objects.step(action)[0]
        kinds = [objects.object_kinds[kind] for kind in table[:, 0]]
        things = [kind not in ("none", "oxygen", "divers_held") for kind in kinds]
        cells = {(y, x) for x, y in table[things, 1:3].tolist()}
        assert cells == {*map(tuple, np.argwhere(obs[listed].any(0)).tolist())}
        stays = (table[:, 0] == before[:, 0]) & things
        followed += stays.sum()
        jumps += (np.abs(table[stays, 1:3] - before[stays, 1:3]).max(1) > 1).sum()
        before = table
        if ended:
            break
    # A row may pass to a new thing, and Freeway's cars wrap.
    assert followed > 500 and jumps < followed / 25


@pytest.mark.parametrize(("game", "floor"), [*zip(GAMES, [60, 300, 68, 100, 600], strict=True)])
def test_the_expert_is_strong(game, floor):
    assert gridcade.evaluate(game, "expert", 10).mean > floor
