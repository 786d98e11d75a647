"""``env.rules`` is true for the options."""

import pickle
import re

import pytest

import gridcade


def settings_in(rules):
    return dict(re.findall(r"^- (.*): (.*)", rules, re.M))


@pytest.mark.parametrize(
    ("game", "options", "line"),
    [
        ("pacman", {}, "how many ghosts there are: 4"),
        ("pacman", {"ghosts": 1}, "how many ghosts there are: 1"),
        ("pacman", {"ghosts": [2, 2]}, "how many ghosts there are: 2"),
        ("pacman", {"ghosts": [4, 1, 1, 2]}, "there are: 1, 2 or 4 (drawn for each game)"),
        ("breakout", {"paddle_width": 1}, "the paddle's width in cells: 1"),
        ("breakout", {"start_stage": range(3, 9)}, "stage: 3 to 8 (drawn for each game)"),
        ("breakout", {"lives": range(1, 9, 2)}, "1 to 7 in steps of 2 (drawn for each game)"),
        ("shooter", {}, "lives at the start: 1"),
        ("shooter", {"shields": 2}, "before the one that ends it: 2"),
        ("twinbee", {"start_options": 0}, "the options that trail the ship at first: 0"),
        ("crush_roller", {"lives": 9}, "lives at the start: 9"),
        ("crush_roller", {"max_episode_steps": 50}, "cut off: 50"),
        ("crush_roller", {"sticky_actions": 0.25}, "in place of the chosen one: 0.25"),
        ("crush_roller", {"reward": "sign"}, "any points, and else 0"),
        ("crush_roller", {"episodic_life": True}, "the next carries the game on"),
        ("crush_roller", {"view": 7}, "only the 7 x 7 cells around it"),
    ],
)
def test_the_settings_are_stated(game, options, line):
    env = gridcade.make(game, **options)
    before = env.rules
    assert f"{line}\n" in f"{before}\n"
    assert not options or f"{line}\n" not in f"{gridcade.make(game).rules}\n"
    env.reset(seed=0)
    assert env.rules == before
    env.close()
    env.close()
    assert env.rules == before


def test_the_description_counts_nothing_that_an_option_sets(game):
    description = gridcade.make(game).rules.partition("Settings:")[0].lower()
    assert not re.search(r"(two|three|four|\d)\s(ghosts|lives|shields|options)", description)


def test_they_follow_the_game_in_play_and_the_next():
    def ghosts(env):
        return settings_in(env.rules)["how many ghosts there are"]

    env = gridcade.make("pacman")
    env.reset(seed=0, options={"ghosts": 1})
    assert ghosts(env) == "1; from the next game on, 4"
    snapshot = env.get_state()
    env.set_options(ghosts=2)
    assert ghosts(env) == ghosts(pickle.loads(pickle.dumps(env))) == "1; from the next game on, 2"
    env.reset()
    assert ghosts(env) == "2"
    env.set_state(snapshot)
    assert ghosts(env) == "1; from the next game on, 2"


def test_slots_may_differ():
    envs = gridcade.make_vec("pacman", 3)
    envs.set_options(indices=[1], lives=1)
    assert settings_in(envs.rules)["lives at the start"] == "1 or 3, by environment"
    assert envs.get_attr("rules") == tuple(
        gridcade.make("pacman", lives=lives).rules for lives in (3, 1, 3)
    )


def test_several_games_have_each_ones_rules():
    envs = gridcade.make_vec(["shooter", "pacman", "shooter"], 3, start_stage=2)
    own = [gridcade.make(game, common=True, start_stage=2).rules for game in envs.games]
    assert envs.rules == f"# shooter\n\n{own[0]}\n\n# pacman\n\n{own[1]}"
    assert envs.get_attr("rules") == tuple(own)


def test_common_actions_do_what_the_rules_say(game):
    own, common = gridcade.make(game), gridcade.make(game, common=True)
    stated = {name: name for name in own.action_names}
    for name, aliases in re.findall(r"^- the same action as (\w+): (.*)", common.rules, re.M):
        stated |= dict.fromkeys(aliases.split(", "), name)
    assert set(stated) == set(common.action_names)

    def state_after(name):
        common.reset(seed=0)
        for _ in range(6):
            planes, *_ = common.step(common.action_names.index(name))
        return planes.tobytes()

    for alias, name in stated.items():
        assert state_after(alias) == state_after(name)
