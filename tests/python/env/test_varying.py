"""Options by episode, episodic lives and events, as Python users reach them."""

import copy
import pickle
import runpy
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import gridcade

EXAMPLES = Path(__file__).parents[3] / "examples"
VARIED = {"start_stage": range(1, 9), "ghosts": [2, 3, 4], "levels": [1, 5, 9], "lives": (1, 2)}


def ghosts_in(envs):
    seen = gridcade.make_vec("pacman", envs.num_envs, obs="objects")
    return (seen.set_state(envs.get_state())[:, 1:5, 0] > 0).sum(1)


def test_info_says_what_each_episode_drew():
    envs = gridcade.make_vec("pacman", 200, **VARIED)
    _, info = envs.reset(seed=0)
    assert set(info["level_id"]) == {1, 5, 9}
    assert set(info["start_stage"]) == set(range(1, 9))
    assert np.array_equal(info["start_stage"], info["stage"])
    assert np.array_equal(info["start_lives"], info["lives"])
    assert np.array_equal(info["ghosts"], ghosts_in(envs))
    assert gridcade.make("pacman").reset()[1].keys() == {"score", "lives", "stage"}


@pytest.mark.parametrize("given", [[4, 2], (2, 4), {2, 4}, np.array([2, 4]), "2,4", "[2, 4]"])
def test_a_list_is_the_same_however_it_is_given(given):
    assert gridcade.make("pacman", ghosts=given).options == {"ghosts": "2,4"}


def test_a_list_of_one_level_is_not_a_count():
    env = gridcade.make("pacman", levels=[500])
    assert gridcade.make("pacman", **env.options).reset()[1]["level_id"] == 500
    with pytest.raises(ValueError, match="range"):
        gridcade.make("pacman", levels=500)


def test_set_attr_gives_each_slot_a_level():
    envs = gridcade.make_vec("twinbee", 3)
    envs.set_attr("levels", np.array([7, 8, 9]))
    assert envs.reset()[1]["level_id"].tolist() == [7, 8, 9]


def test_a_resets_values_hold_for_that_episode_only():
    envs = gridcade.make_vec("pacman", 3, max_episode_steps=1, autoreset_mode="SameStep")
    picks = {"start_stage": np.array([4, 5, 6]), "ghosts": 1, "levels": [7, None, 8]}
    _, info = envs.reset(seed=0, options=picks)
    assert info["stage"].tolist() == [4, 5, 6]
    assert info["level_id"].tolist() == [7, -1, 8]
    assert ghosts_in(envs).tolist() == [1, 1, 1]
    info = envs.step([0, 0, 0])[4]
    assert info["final_info"]["start_stage"].tolist() == [4, 5, 6]
    assert info["start_stage"].tolist() == [1, 1, 1]
    assert ghosts_in(envs).tolist() == [4, 4, 4]


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_batch_equals_gymnasiums_over_single_environments(mode):
    options = {**VARIED, "episodic_life": True, "max_episode_steps": 90, "obs": "packed"}
    ours = gridcade.make_vec("pacman", 3, autoreset_mode=mode, **options)
    theirs = gym.vector.SyncVectorEnv(
        [lambda: gym.wrappers.OrderEnforcing(gridcade.make("pacman", **options))] * 3,
        autoreset_mode=mode,
    )
    for envs in (ours, theirs):
        envs.reset(seed=[1, 2, 3])
        envs.set_attr("start_stage", [20, range(30, 40), [50, 60]])
        assert envs.get_attr("start_stage") == (20, range(30, 40), [50, 60])
        assert envs.call("get_action_meanings")[2] == ["NOOP", "UP", "LEFT", "DOWN", "RIGHT"]
    for actions in np.random.default_rng(0).integers(5, size=(400, 3)):
        *mine, my_info = ours.step(actions)
        *other, info = theirs.step(actions)
        assert all(map(np.array_equal, mine, other))
        assert np.array_equal(my_info["start_stage"], info["start_stage"])
    assert info["start_stage"][0] == 20
    assert ours.call("get_state") == theirs.call("get_state")


def test_a_pickle_carries_the_options_of_each_slot_and_infos_keys():
    envs = gridcade.make_vec("pacman", 3, max_episode_steps=3, obs="packed")
    envs.reset(seed=0, options={"lives": 2})
    envs.set_options(levels=range(5), start_stage=range(2, 9))
    envs.set_options([1], ghosts=[1, 2], levels=None)
    assert envs.options["levels"] == "0:5"
    for other in (pickle.loads(pickle.dumps(envs)), copy.deepcopy(envs)):
        own = copy.deepcopy(envs)
        assert other.get_attr("levels") == (range(5), None, range(5))
        for _ in range(20):
            np.testing.assert_equal(other.step([1, 2, 3]), own.step([1, 2, 3]))
        assert other.current_info().keys() == envs.current_info().keys()


def test_replays_and_evaluations_carry_them(tmp_path):
    options = {**VARIED, "max_episode_steps": 600}
    result = gridcade.evaluate("pacman", "expert", 6, **options)
    alone = gridcade.evaluate("pacman", "expert", 6, num_envs=1, episodic_life=True, **options)
    assert np.array_equal(result.scores, alone.scores)
    assert 0 <= result.stages_cleared.min() <= result.stages_cleared.max() <= 2
    gridcade.record("pacman", "expert", tmp_path / "a.replay", seed=result.seeds[3], **options)
    assert gridcade.Replay.load(tmp_path / "a.replay").score == result.scores[3]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda envs: envs.set_options(lives=2, ghosts=[1, 5]), r"ghosts\[1\] is '5'"),
        (lambda envs: envs.set_options(lives=2, shields=1), "no option 'shields'"),
        (lambda envs: envs.set_options(sticky_actions=0.5), "fixed"),
        (lambda envs: envs.set_options([0, 2], lives=2), "no slot 2"),
        (lambda envs: envs.set_options(lives=[True]), "True"),
        (lambda envs: envs.set_options(lives=range(3, 3)), "stop of lives"),
        (lambda envs: envs.set_attr("lives", [2, 0]), "lives is '0'"),
        (lambda envs: envs.set_attr("lives", [2, 2, 2]), "3 entries for 2"),
        (lambda envs: envs.set_attr("view", 5), "not an option that pacman can change"),
        (lambda envs: envs.set_attr("shields", 5), "not an option"),
        (lambda envs: envs.set_attr("start_stag", 5), "not an option"),
        (lambda envs: envs.call("step", 0), "no method"),
        (lambda envs: envs.reset(options={"lives": [2]}), "1 entries for 2"),
        (lambda envs: envs.reset(options={"lives": [2, 1.5]}), r"lives\[1\] is 1.5"),
        (lambda envs: envs.reset(options={"ghosts": [2, 9]}), r"ghosts\[1\] is 9"),
    ],
)
def test_a_mistake_names_its_cause_and_changes_nothing(change, message):
    envs = gridcade.make_vec("pacman", 2)
    envs.reset(seed=0)
    before = pickle.dumps(envs)
    with pytest.raises((ValueError, TypeError, AttributeError), match=message):
        change(envs)
    assert pickle.dumps(envs) == before


def test_a_level_of_ones_own_is_not_exchanged_for_one_of_another_size():
    env = gridcade.make("pacman", layout_text="######\n#P..G#\n#....#\n######")
    with pytest.raises(ValueError, match="only one of"):
        env.set_options(levels=range(3))
    with pytest.raises(ValueError, match="layout"):
        env.reset(options={"levels": 3})


def test_a_life_carries_on_when_seeds_come_from_an_assigned_generator():
    env = gridcade.make("breakout", episodic_life=True)
    env.np_random = np.random.default_rng(0)
    env.reset()
    while not env.step(0)[2]:
        pass
    assert env.reset()[1]["lives"] == 2


def test_events_account_for_the_points():
    envs = gridcade.make_vec("shooter", 8, events=True, obs="packed", start_stage=9)
    expert = gridcade.Agent("expert", envs)
    assert not any(envs.reset(seed=0)[1]["events"]["life_lost"])
    for _ in range(400):
        _, reward, _, _, info = envs.step(expert.act())
        events = info["events"]
        assert np.all((10 * events["enemy_destroyed"] == reward) | (events["life_lost"] == 1))


def test_every_event_happens_and_the_stages_add_up(game):
    own = {"shields": 1} if game == "shooter" else {}
    options = {"start_stage": [1, 5, 30], "autoreset_mode": "SameStep", "obs": "packed", **own}
    envs = gridcade.make_vec(game, 12, events=True, **options)
    agent = gridcade.Agent("expert", envs, seed=0, epsilon=0.03)
    stages = envs.reset(seed=0)[1]["stage"]
    totals = dict.fromkeys(envs.event_names, 0)
    for _ in range(1500):
        _, _, ended, _, info = envs.step(agent.act())
        reached = np.where(ended, info.get("final_info", info)["stage"], info["stage"])
        assert np.array_equal(info["events"]["stage_cleared"], reached - stages)
        stages = info["stage"]
        totals = {name: total + info["events"][name].sum() for name, total in totals.items()}
    assert all(totals.values()), totals


def test_gymnasiums_wrapper_splits_events_by_slot():
    envs = gym.wrappers.vector.DictInfoToList(gridcade.make_vec("breakout", 2, events=True))
    envs.reset(seed=0)
    single = gridcade.make("breakout", events=True).reset(seed=0)[1]
    assert envs.step([0, 0])[4][1] == single


def test_the_curriculum_opens_stages():
    assert runpy.run_path(str(EXAMPLES / "curriculum.py"))["main"]("pacman", 800) > 1
