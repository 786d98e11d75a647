import csv
import io
import json

import numpy as np
import pytest

import gridcade


def by_picture(obs, episode_start):
    return (obs.reshape(len(obs), -1).astype(int) @ np.arange(obs[0].size)) % 3


@pytest.mark.parametrize("agent", ["random", by_picture])
def test_scores_are_the_same_with_1_7_or_256_environments(game, agent):
    options = {"obs": "packed", "lives": 1}
    results = [gridcade.evaluate(game, agent, 30, num_envs=n, **options) for n in (1, 7, 256)]
    assert len({(r.scores.tobytes(), r.lengths.tobytes(), r.ci95) for r in results}) == 1


def test_a_python_policy_plays_the_same_episodes_as_a_native_agent(game):
    steps = np.zeros(4, int)

    def cycle(obs, episode_start):
        steps[:] = np.where(episode_start, 0, steps + 1)
        return steps % 3

    ours = gridcade.evaluate(game, cycle, 12, seed=5, num_envs=4)
    native = gridcade.evaluate(game, "cycle:0,1,2", 12, seed=5)
    for name in ("scores", "lengths", "seeds"):
        assert np.array_equal(getattr(ours, name), getattr(native, name))


def test_a_seed_of_the_result_plays_that_episode_again(game):
    result = gridcade.evaluate(game, "expert:epsilon=0.5", 3, max_episode_steps=200)
    assert result.seeds.min() >= 2**48
    env = gridcade.make(game, **result.options)
    env.reset(seed=result.seeds[2])
    agent = gridcade.Agent("expert", env, seed=result.seeds[2], epsilon=0.5)
    for _ in range(result.lengths[2]):
        *_, terminated, truncated, info = env.step(agent.act())
    assert terminated or truncated
    assert info["score"] == result.scores[2]


def test_the_command_and_the_function_agree(cli):
    printed = cli("eval", "pacman", "--agent", "cycle:up,noop,left,expert", "--episodes", 8,
                  "--seed", 3, "--set", "max_episode_steps=150", "--json")  # fmt: skip
    cycle, expert = json.loads(printed)["results"]
    result = gridcade.evaluate("pacman", "cycle:up,noop,left", 8, 3, **cycle["options"])
    assert cycle["options"] == {"max_episode_steps": 150}
    assert cycle["rules_version"] == 0
    for name in ("mean", "iqm", "normalised", "truncated_share"):
        assert cycle[name] == getattr(result, name)
    for name in ("scores", "lengths", "seeds", "ci95", "stages_cleared", "truncated"):
        assert cycle[name] == list(getattr(result, name))
    random = gridcade.evaluate("pacman", "random", 8, 3, max_episode_steps=150).mean
    assert result.normalised == (result.mean - random) / (expert["mean"] - random)
    assert result.mean == result.scores.mean()
    assert result.iqm == np.sort(result.scores)[2:6].mean()


def test_there_is_no_normalised_score_where_the_expert_is_no_better():
    assert gridcade.evaluate("breakout", "noop", 5, max_episode_steps=1).normalised is None


def test_stages_are_counted_on_a_level_that_an_idle_player_clears_for_ever(cli, tmp_path):
    level = tmp_path / "level.txt"
    level.write_text("############\n#....P    G#\n############\n")
    result = gridcade.evaluate("pacman", "noop", 1, layout=level, max_episode_steps=60_000)
    assert (result.stages_cleared[0], result.truncated[0]) == (15_000, True)
    assert "may never end" in cli("level", "pacman", level)
    level.write_text(cli("level", "pacman", 7))
    assert "may never end" not in cli("level", "pacman", level)


def test_csv_has_a_row_for_each_episode(cli):
    printed = cli("eval", "shooter", "--agent", "cycle:1,2", "--episodes", 5, "--csv")
    rows = list(csv.DictReader(io.StringIO(printed)))
    result = gridcade.evaluate("shooter", "cycle:1,2", 5)
    assert [(int(row["seed"]), int(row["length"])) for row in rows] == list(
        zip(result.seeds, result.lengths, strict=True)
    )
    assert (rows[0]["agent"], rows[0]["options"]) == ("cycle:1,2", '{"max_episode_steps":10000}')


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"agent": "best"}, "no agent or checkpoint 'best'; the agents are: random"),
        ({"agent": "constant:jump"}, "pacman has actions 0-4"),
        ({"agent": "expert:epsilon=2"}, "from 0 to 1"),
        ({"agent": "planner:depth=2"}, "planner:budget="),
        ({"agent": 3}, "a name, a checkpoint or a function"),
        ({"agent": lambda obs, start: [9] * len(obs)}, r"actions\[0\] is 9"),
        ({"episodes": 0}, "from 1 to 10000000"),
        ({"episodes": 10**9}, "from 1 to 10000000"),
        ({"num_envs": 0}, "num_envs is 0"),
        ({"seed": -1}, "negative"),
        ({"autoreset_mode": "SameStep"}, "does not apply"),
    ],
)
def test_wrong_arguments_say_what_would_be_right(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        gridcade.evaluate("pacman", **arguments)


def test_one_episode_has_no_interval(cli):
    result = gridcade.evaluate("pacman", episodes=1)
    assert result.ci95 is None
    assert "[" not in repr(result)
    assert (
        json.loads(cli("eval", "pacman", "--episodes", 1, "--json"))["results"][0]["ci95"] is None
    )
    assert f"{result.mean} - " not in cli("eval", "pacman", "--episodes", 1)


def test_a_printed_evaluation_says_how_many_episodes_were_cut_off():
    assert "3 episodes, 3 cut off" in repr(
        gridcade.evaluate("pacman", "noop", 3, max_episode_steps=5)
    )
    assert "cut off" not in repr(gridcade.evaluate("pacman", "noop", 3))


def test_a_result_says_which_agents_a_view_does_not_limit(cli):
    words = ["eval", "pacman", "--agent", "random,trained,expert", "--episodes", 1]
    words += ["--set", "view=3", "--set", "max_episode_steps=9"]
    results = json.loads(cli(*words, "--json"))["results"]
    assert [result["sees"] for result in results] == ["nothing", "observation", "state"]
    assert cli(*words).endswith("read the whole state: expert\n")
    assert "reads the whole state" in repr(gridcade.evaluate("pacman", "expert", 1, view=3))


def test_a_list_of_games_is_refused_as_such():
    with pytest.raises((TypeError, ValueError), match="one game"):
        gridcade.evaluate(["pacman", "shooter"])
