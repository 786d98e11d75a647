"""`gridcade.nn.Adam` takes the steps of PyTorch's, after its clipping."""

import copy
import pickle

import pytest
import torch

from gridcade.nn import Adam, Network

SHAPES = [(), (3,), (17, 5), (40_000,), (2, 0)]


def new_weights(dtype=torch.float32):
    torch.manual_seed(0)
    return [torch.randn(shape).to(dtype).requires_grad_() for shape in SHAPES]


def take_steps(optimiser, first, last, max_norm=None):
    weights = [one for group in optimiser.param_groups for one in group["params"]]
    for step in range(first, last):
        torch.manual_seed(step)
        optimiser.zero_grad()
        for one in weights[step % 2 :]:  # The first has a gradient only every other step.
            one.grad = torch.randn(one.shape).to(one.dtype) * 10.0 ** (step % 3 - 3)
        if max_norm:
            torch.nn.utils.clip_grad_norm_(weights, max_norm)
        optimiser.step()
    return [one.detach().float() for one in weights]


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("max_norm", [None, 1.0])
def test_it_takes_the_steps_of_pytorch(dtype, max_norm):
    def groups():
        weights = new_weights(dtype)
        return [{"params": weights[:2], "lr": 0.1}, {"params": weights[2:], "weight_decay": 0.01}]

    settings = {"lr": 0.01, "betas": (0.8, 0.99), "eps": 1e-4}
    ours = take_steps(Adam(groups(), **settings, max_norm=max_norm), 0, 9)
    theirs = take_steps(torch.optim.Adam(groups(), **settings), 0, 9, max_norm)
    torch.testing.assert_close(ours, theirs)


def test_its_state_passes_through_pickles_and_to_pytorch_and_back():
    expected = take_steps(torch.optim.Adam(new_weights()), 0, 9)
    weights = new_weights()
    take_steps(first := Adam(weights), 0, 3)
    (second := torch.optim.Adam(weights)).load_state_dict(copy.deepcopy(first.state_dict()))
    take_steps(second, 3, 5)
    first.load_state_dict(second.state_dict())
    take_steps(first, 5, 7)
    torch.testing.assert_close(take_steps(pickle.loads(pickle.dumps(first)), 7, 9), expected)


def test_schedules_hooks_closures_and_new_storage_are_heeded():
    weights, calls = torch.zeros(3, requires_grad=True), []
    optimiser = Adam([weights], lr=1.0)
    schedule = torch.optim.lr_scheduler.ExponentialLR(optimiser, 0.5)

    def closure():
        optimiser.zero_grad()
        (loss := weights.sum()).backward()
        return loss

    assert optimiser.step(closure) == 0
    schedule.step()
    weights.data = weights.data.clone()
    optimiser.register_step_post_hook(lambda *_: calls.append(weights.tolist()))
    optimiser.step(closure)
    assert calls == [pytest.approx([-1.5] * 3)]


def test_a_step_spoils_a_graph_that_needs_the_old_weights():
    weights = torch.ones(3, requires_grad=True)
    weights.grad, loss = torch.ones(3), weights.square().sum()
    Adam([weights]).step()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_only_the_rows_that_a_sparse_minibatch_used_move(played, dtype):
    envs, obs = played("pacman", obs="sparse")
    net = copy.deepcopy(Network(envs, 3)).to(dtype)
    optimiser = Adam(net.parameters(), weight_decay=0.1)
    for minibatch in (obs[:12], obs[12:]):
        before = net.rows.weight.detach().clone()
        optimiser.zero_grad()
        net(minibatch).sum().backward()
        optimiser.step()
        moved = (net.rows.weight != before).any(1).nonzero().flatten().tolist()
        assert moved == minibatch.unique().tolist()[1:]


def test_wrong_settings_are_refused():
    with pytest.raises(ValueError, match="max_norm is 0; it must be above 0, or None"):
        Adam(new_weights(), max_norm=0)
    with pytest.raises(ValueError, match="amsgrad"):
        take_steps(Adam([{"params": new_weights(), "amsgrad": True}]), 0, 1)
