"""The native learner's memory against PyTorch's GRU, and as a run that users handle."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

import gridcade
from gridcade import _native
from gridcade.train import Checkpoint, Settings, train
from gridcade.train.network import SparseNetwork
from gridcade.train.ppo import RewardScaler, advantages_of

SIZES = {"num_envs": 70, "rollout_steps": 24, "width": 48, "hidden_width": 32}
TASK = {"flicker": 0.5, "max_episode_steps": 150}


class RecurrentNetwork(SparseNetwork):
    def __init__(self, features, actions, units):
        super().__init__(features, actions, 48, 32)
        self.memory = nn.GRUCell(48, units)
        self.last_action = nn.Embedding(actions, 3 * units)
        self.recall = nn.Linear(units, 32, bias=False)

    def forward(self, obs, last_actions, state):
        cell, outputs = self.memory, []
        weights = torch.cat([cell.weight_ih, self.last_action.weight.T], 1)
        for seen, action in zip(obs, last_actions, strict=True):
            first = (self.rows(seen) + self.bias).relu()
            inputs = torch.cat(
                [first, nn.functional.one_hot(action + 1, 1 + len(weights.T) - 48)[:, 1:]], 1
            )
            state = state * (action >= 0)[:, None]
            state = torch.gru_cell(
                inputs, state, weights, cell.weight_hh, cell.bias_ih, cell.bias_hh
            )
            outputs.append(self.head((self.hidden(first) + self.recall(state)).relu()))
        return torch.stack(outputs)


@pytest.mark.parametrize("share", [1, 0.5])
@pytest.mark.parametrize("game", ["breakout", "shooter"])
def test_the_gradients_through_time_are_autograds(game, share):
    # With one minibatch, the optimiser's running means give the gradient back.
    given = {"memory": 80, "epochs": 1, "minibatch_size": 10**6, "max_gradient_norm": 1e9}
    given |= {"sample_share": share, "weight_decay": 0, "entropy_weight": 0, "barrier_weight": 0}
    settings = Settings(**SIZES, **given).for_game(game)
    native = _native.Learner(game, {"max_episode_steps": "37", "flicker": "0.2"}, settings.given, 3)
    for _ in range(4):
        native.collect()
        native.learn(0.1)
    before = {name: torch.tensor(array) for name, array in native.state().items()}
    about = native.describe()
    network = RecurrentNetwork(about["num_features"], about["num_actions"], 80)
    network.load_state_dict({k: torch.tensor(v) for k, v in native.weights().items()})
    native.collect()
    rollout = {name: torch.from_numpy(array) for name, array in native.rollout().items()}
    native.learn(0.25)
    after = native.state()

    assert (rollout["last_actions"][1:-1] < 0).any() and before["memory.states"].any()
    outputs = network(rollout["obs"], rollout["last_actions"].long(), before["memory.states"])
    np.testing.assert_allclose(outputs[..., -1].detach(), rollout["values"], atol=1e-4)
    scale = RewardScaler(70, settings.discount)
    scale.returns, scale.moments = before["reward.returns"], before["reward.moments"]
    ended = rollout["ended"]
    rewards = scale(rollout["rewards"], ended)
    advantages = advantages_of(rewards, rollout["values"], ended, rollout["end_values"], settings)
    errors = outputs[:-1, :, -1] - (advantages + rollout["values"][:-1])
    advantages = (advantages - advantages.mean()) / advantages.std()
    taken = outputs[:-1, :, :-1].log_softmax(2).gather(2, rollout["actions"][..., None])[..., 0]
    losses = settings.value_weight * errors.square() - advantages * taken
    if share < 1:
        losses /= ((advantages.abs().mean(0) / advantages.abs().mean() + 0.25) / 1.25).sqrt()
    losses.flatten()[native.order(0)].mean().backward()

    for name, parameter in network.named_parameters():
        if name == "rows.weight":
            moved = after["optimiser.row_totals"] != before["optimiser.row_totals"].numpy()
            squares = (
                after["optimiser.row_squares"] - 0.999 * before["optimiser.row_squares"].numpy()
            )
            found, expected = squares[moved] / 0.001, parameter.grad.square().mean(1).numpy()[moved]
        else:
            key = f"optimiser.means.{name}"
            found, expected = (after[key] - 0.9 * before[key].numpy()) / 0.1, parameter.grad.numpy()
        assert abs(expected).max() > 0
        np.testing.assert_allclose(found, expected, atol=2e-3 * abs(expected).max(), err_msg=name)


@pytest.fixture(scope="module", params=[{"memory": 32}, {"stack": 4}], ids=str)
def trained(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("memory")
    settings = {"num_envs": 64, "minibatch_size": 256, **request.param}
    train("minatar_breakout", folder, steps=3e5, settings=settings, **TASK)
    return folder


def test_it_plays_the_same_by_every_route(trained, tmp_path):
    result = json.loads((trained / "result.json").read_text())
    assert result["mean"] > 3 * result["random"]
    own = gridcade.evaluate(None, trained, num_envs=7)
    built_in = gridcade.evaluate("minatar_breakout", f"trained:policy={trained}", **TASK)
    assert own.mean == built_in.mean == result["mean"]

    best = int(own.scores.argmax())
    seed = int(own.seeds[best])
    assert (
        gridcade.record(None, trained, tmp_path / "a.replay", seed=seed).score == own.scores[best]
    )
    env = gridcade.make("minatar_breakout", **TASK)
    agent = gridcade.Agent(trained, env)
    for first in (seed + 1, seed):
        env.reset(seed=first)
        ended = False
        while not ended:
            agent.act()  # Asking twice changes nothing.
            _, _, terminated, truncated, info = env.step(agent.act())
            ended = terminated or truncated
    assert info["score"] == own.scores[best]
    search = gridcade.evaluate("minatar_breakout", f"search:policy={trained}", 3, **TASK)
    assert search.mean > 3 * result["random"]


def test_the_policy_needs_its_memory_and_says_so(trained):
    policy = pickle.loads(pickle.dumps(Checkpoint.load(trained).policy()))

    def score(player):
        return gridcade.evaluate("minatar_breakout", player, obs="sparse", **TASK).mean

    assert score(policy) != score(lambda obs: policy(obs, np.ones(len(obs), bool)))
    obs = np.ones((3, 192), np.int32)
    with pytest.raises(ValueError, match="has memory, so call it as policy.obs, episode_start"):
        policy(obs)
    with pytest.raises(ValueError, match="got 3 observations, and the policy remembers 100"):
        policy(obs, np.array([True, False, False]))


def test_an_agent_forgets_when_a_snapshot_is_loaded(trained):
    envs, other = (gridcade.make_vec("minatar_breakout", 64, **TASK) for _ in range(2))
    envs.reset(seed=0)
    other.reset(seed=1)
    agent = gridcade.Agent(trained, envs)
    for _ in range(4):
        agent.act()
        envs.step([1] * 64)
        other.step([3] * 64)
    envs.set_state(other.get_state())
    assert np.array_equal(agent.act(), gridcade.Agent(trained, other).act())


@pytest.mark.parametrize("asks_first", [False, True])
def test_an_agent_keeps_its_memory_through_a_look_ahead(trained, asks_first):
    plain, probed = (gridcade.make_vec("minatar_breakout", 16, **TASK) for _ in range(2))
    plain.reset(seed=0), probed.reset(seed=0)
    one, other = gridcade.Agent(trained, plain), gridcade.Agent(trained, probed)
    for _ in range(60):
        states = probed.get_state()
        probed.step(other.act() if asks_first else [1] * 16)
        probed.set_state(states, seeds=5)
        probed.step([2] * 16)
        probed.set_state(states)
        assert np.array_equal(one.outputs().logits, other.outputs().logits)
        plain.step(one.act()), probed.step(other.act())


def test_an_agent_forgets_when_it_misses_a_step(trained):
    envs = gridcade.make_vec("minatar_breakout", 16, **TASK)
    envs.reset(seed=0)
    agent = gridcade.Agent(trained, envs)
    envs.step(agent.act())
    assert agent.outputs().value.tolist() != gridcade.Agent(trained, envs).outputs().value.tolist()
    envs.step(agent.act()), envs.step([0] * 16)
    assert agent.outputs().value.tolist() == gridcade.Agent(trained, envs).outputs().value.tolist()


def test_a_memory_is_told_the_random_action_that_was_taken(trained):
    result = gridcade.evaluate(None, f"{trained}:epsilon=0.2", 20)
    spec = f"trained:policy={trained}:epsilon=0.2"
    assert np.array_equal(
        result.scores, gridcade.evaluate("minatar_breakout", spec, 20, **TASK).scores
    )


def test_a_checkpoint_plays_with_other_things_hidden(quick, tmp_path):
    quick("breakout", tmp_path, steps=1, common=True, hide="course+lives")
    assert gridcade.evaluate("pacman", tmp_path, 1).options["hide"] == "lives"
    played = gridcade.evaluate(None, tmp_path, 1, hide="ball", flicker=0.5).options
    assert (played["hide"], played["flicker"]) == ("ball", "0.5")


def test_a_damaged_memory_is_refused_and_changes_nothing():
    learner = _native.Learner("breakout", {}, {**SIZES, "memory": 16, "stack": 2}, 0)
    learner.collect()
    state = learner.state()
    for name, value in (("last_actions", 3), ("rows", 10**6), ("rows", 1), ("states", np.nan)):
        spoilt = state | {f"memory.{name}": np.full_like(state[f"memory.{name}"], value)}
        with pytest.raises(ValueError, match=f"memory.{name}"):
            learner.load_state(spoilt)
    assert all(np.array_equal(array, state[name]) for name, array in learner.state().items())


def test_only_the_native_learner_has_it(cli, tmp_path):
    for other in ("--learner=torch", "--set=obs=packed"):
        said = cli("train", "pacman", "--param=memory=16", other, "-o", tmp_path, status=2)
        assert "only the native learner has memory" in said


def test_a_packed_checkpoint_sees_no_more_than_its_environment(packed_run):
    sight = {"hide": ["dots", "exit_up"], "flicker": 0.5}
    played = gridcade.make_vec("pacman", 8, **sight)
    shown = gridcade.make_vec("pacman", 8, obs="packed", view=7, **sight)
    agent, policy = gridcade.Agent(packed_run, played), Checkpoint.load(packed_run).policy()
    played.reset(seed=0)
    at_random = (gridcade.Agent(name, played, 0, epsilon=1).act() for name in (packed_run, "noop"))
    assert np.array_equal(*at_random)
    obs, _ = shown.reset(seed=0)
    for _ in range(30):
        actions = agent.act()
        assert np.array_equal(actions, policy(obs))
        played.step(actions)
        obs = shown.step(actions)[0]


def test_the_pytorch_example_learns(tmp_path, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[3] / "examples")
    learner, settings = "python:recurrent_ppo.train", {"num_envs": 128, "rollout_steps": 16}
    result = train(
        "minatar_breakout", tmp_path, steps=2e5, learner=learner, settings=settings, **TASK
    )
    assert result["mean"] > 3 * result["random"]
