"""The native learner against the PyTorch one, from the same state and on the same samples."""

import numpy as np
import pytest
import torch

from gridcade import _native
from gridcade.train import PPO, Settings

OPTIONS = {"max_episode_steps": "70", "start_stage": "5"}
SIZES = {"num_envs": 70, "rollout_steps": 24, "width": 48, "hidden_width": 32}


def twins(game, **given):
    """Both after a few native updates, with the native learner's next rollout."""
    settings = Settings(**SIZES, **given).for_game(game)
    native = _native.Learner(game, OPTIONS, settings.given, 3)
    for _ in range(2):
        native.collect()
        native.learn(0.1)
    ours = PPO(game, settings, 0, **OPTIONS)
    ours.load_state(native.state())
    native.collect()
    return native, ours


def learn_alike(native, ours):
    for name, array in native.rollout().items():
        getattr(ours, name).copy_(torch.from_numpy(array))
    losses = native.learn(0.25)
    ours.order = lambda epoch, _: torch.from_numpy(native.order(epoch))
    assert losses == pytest.approx(ours.learn(0.25), rel=1e-3, abs=1e-5)


def test_the_same_actions_give_the_same_rollout(game):
    native, ours = twins(game, reward_power=0.5, life_cost=7, life_ends_return=True)
    rollout = native.rollout()
    ours.actions.copy_(torch.from_numpy(rollout["actions"]))
    ours.obs[0] = ours.obs[-1]
    with torch.no_grad():
        for step in range(SIZES["rollout_steps"]):
            ours._step(step)
        ours._shape_rewards()
        logits, values = ours.network(ours.obs.flatten(0, 1))
    assert rollout["ended"].any()
    for name in ("obs", "rewards", "ended", "end_values"):
        np.testing.assert_allclose(getattr(ours, name), rollout[name], atol=1e-4, err_msg=name)
    np.testing.assert_allclose(values, rollout["values"].ravel(), atol=1e-4)
    taken = logits.log_softmax(1)[range(ours.actions.numel()), ours.actions.flatten()]
    np.testing.assert_allclose(taken, rollout["log_probs"].ravel(), atol=1e-4)


def test_the_gradients_are_autograds(game):
    # With one minibatch and no movement, the optimiser's running means give the gradient back.
    native, ours = twins(game, learning_rate=0, epochs=1, minibatch_size=10**6, imitation=0.5)
    before = native.state()
    learn_alike(native, ours)
    after = native.state()
    for name, parameter in ours.network.named_parameters():
        if name == "rows.weight":
            moved = after["optimiser.row_totals"] != before["optimiser.row_totals"]
            squares = (
                after["optimiser.row_squares"] - 0.999 * before["optimiser.row_squares"]
            ) / 0.001
            found, expected = squares[moved], parameter.grad.square().mean(1).numpy()[moved]
        else:
            key = f"optimiser.means.{name}"
            found, expected = (after[key] - 0.9 * before[key]) / 0.1, parameter.grad.numpy()
        assert abs(expected).max() > 0
        np.testing.assert_allclose(found, expected, atol=1e-3 * abs(expected).max(), err_msg=name)


def test_both_draw_each_sample_as_often_as_its_error_asks():
    native, ours = twins("pacman", sample_share=0.4)
    own_order, given = ours.order, []
    ours._descend = lambda *columns: given.append(columns[-2]) or torch.zeros(4)
    for name, array in native.rollout().items():
        getattr(ours, name).copy_(torch.from_numpy(array))
    native.learn(0.25)
    ours.order = lambda epoch, priorities: torch.arange(len(priorities))
    ours.learn(0.25)
    priorities = torch.cat(given) ** -2
    assert priorities.min() >= 0.2 and priorities.max() > 2.5
    for order in (native.order(0), own_order(0, priorities).numpy()):
        counts = np.bincount(order, minlength=len(priorities))
        assert len(order) == 672 and abs(counts - 0.4 * priorities.numpy()).max() < 1.001


@pytest.mark.parametrize(
    "given", [{"sample_share": 1}, {"sample_share": 0.6, "imitation": 0.5, "weight_decay": 1}]
)
def test_a_whole_update_is_the_same(game, given):
    native, ours = twins(game, epochs=2, minibatch_size=500, clip_range=0.02, **given)
    before = native.state()
    learn_alike(native, ours)
    after, expected = native.state(), ours.state()
    assert {k: (v.dtype, v.ndim) for k, v in after.items()} == {
        k: (v.dtype, v.ndim) for k, v in expected.items()
    }
    for name in after.keys() - {"snapshots", "snapshot_sizes", "seed"}:
        # A unit or a ratio that sits on a kink may fall either way, so this compares whole changes.
        change = np.linalg.norm(expected[name] - before[name])
        assert np.linalg.norm(after[name] - expected[name]) < 0.02 * change, name
