import numpy as np
import pytest
import torch

import gridcade
from gridcade.train import PPO, BitLinear, Settings
from gridcade.train.checkpoint import GreedyPolicy
from gridcade.train.ppo import RewardScaler, advantages_of

SMALL = Settings(num_envs=8, rollout_steps=12, minibatch_size=32, width=64)


def test_tensors_serve_as_actions_and_buffers_and_unpack(game):
    plain, into = gridcade.make_vec(game, 4), gridcade.make_vec(game, 4, obs="packed")
    plain.reset(seed=0)
    rollout = torch.zeros((2, *into.reset(seed=0)[0].shape), dtype=torch.uint8)
    flags = torch.zeros((2, 4), dtype=torch.bool)
    actions = torch.tensor([0, 1, 2, 1])
    into.step_into(actions, rollout[1], torch.zeros(4), *flags)
    assert np.array_equal(gridcade.unpack(rollout[1], into.obs_width), plain.step(actions)[0])
    with pytest.raises(ValueError, match="gradient"):
        into.step_into(actions, rollout[1], torch.zeros(4, requires_grad=True), *flags)
    with pytest.raises(ValueError, match="strided"):
        into.step_into(actions, rollout[1], torch.zeros(4, 2)[:, 0], *flags)


def test_the_bit_layer_and_its_gradient_equal_the_dense_ones(game):
    obs = torch.from_numpy(gridcade.make_vec(game, 5, obs="packed").reset(seed=0)[0])
    layer = BitLinear(obs.shape[1:], 128)
    outputs = [forward(obs) for forward in (layer, layer.dense)]
    gradients = [torch.autograd.grad(out.square().sum(), layer.weight)[0] for out in outputs]
    torch.testing.assert_close(*outputs, atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-4)


def test_advantages_stop_at_an_end_and_bootstrap_from_its_value():
    rewards = torch.tensor([[1.0], [2.0], [3.0]])
    values = torch.tensor([[10.0], [20.0], [30.0], [40.0]])
    ended = torch.tensor([[False], [True], [False]])
    end_values = torch.tensor([[0.0], [8.0], [0.0]])
    settings = Settings(discount=0.5, gae_lambda=0.5)
    second = 2 + 0.5 * 8 - 20
    expected = [1 + 0.5 * 20 - 10 + 0.25 * second, second, 3 + 0.5 * 40 - 30]
    assert advantages_of(rewards, values, ended, end_values, settings)[:, 0].tolist() == expected


def test_a_rollout_has_no_reset_transition_and_values_the_final_observation_when_cut_off():
    options = {"obs": "packed", "view": 7, "max_episode_steps": 3}
    learner = PPO("pacman", SMALL, 0, **options)
    twin = gridcade.make_vec("pacman", 8, **options)
    twin.set_state(learner.envs.get_state())
    learner.collect()
    assert learner.truncated.all(1).tolist() == [False, False, True] * 4
    for step in range(3):
        final = twin.step(learner.actions[step])[0]
    torch.testing.assert_close(learner.end_values[2], learner.network(torch.from_numpy(final))[1])
    assert not learner.end_values[:2].any()


def test_the_games_own_end_is_worth_nothing():
    learner = PPO("breakout", Settings(num_envs=8, rollout_steps=60), 0, obs="packed", lives=1)
    assert len(learner.collect()) == learner.terminated.sum() > 0
    assert not learner.end_values.any()


def test_scaled_rewards_do_not_depend_on_the_size_of_points():
    rewards, ended = torch.rand(20, 4), torch.rand(20, 4) < 0.1
    scaled = [RewardScaler(4, 0.9)(rewards * size, ended) for size in (1, 1000)]
    torch.testing.assert_close(*scaled)


def test_it_learns_breakout():
    options = {"obs": "packed", "view": 15}
    learner = PPO("breakout", Settings(), 0, **options)
    for update in range(30):
        learner.collect()
        learner.learn(update / 30)
    trained = gridcade.evaluate("breakout", GreedyPolicy(learner.network), 20, **options)
    assert trained.mean > 10 * gridcade.evaluate("breakout", "random").mean
