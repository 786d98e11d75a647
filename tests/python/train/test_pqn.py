"""The native PQN against the same update in PyTorch, and as a run that users handle."""

import json

import numpy as np
import pytest
import torch
from torch import nn

import gridcade
from gridcade import _native
from gridcade.experiments import report, sweep
from gridcade.train import Settings, train
from gridcade.train.checkpoint import Checkpoint
from gridcade.train.network import SparseNetwork
from gridcade.train.optimiser import Optimiser
from gridcade.train.ppo import RewardScaler, priorities_of

SMALL = {"algorithm": "pqn", "num_envs": 70, "rollout_steps": 24, "width": 48, "hidden_width": 32}


class QNetwork(SparseNetwork):
    def __init__(self, *sizes):
        super().__init__(*sizes)
        self.norm, self.hidden_norm = nn.LayerNorm(sizes[2]), nn.LayerNorm(sizes[3])

    def forward(self, obs):
        first = self.norm(self.rows(obs) + self.bias).relu()
        out = self.head(self.hidden_norm(self.hidden(first)).relu())
        return out[:, :-1] + out[:, -1:]


class Twin:
    """The update, from the native learner's state and on its next rollout."""

    def __init__(self, game, **given):
        self.settings = settings = Settings(**SMALL, **given).for_game(game)
        self.native = native = _native.Learner(game, {"max_episode_steps": "60"}, settings.given, 3)
        for _ in range(2):
            native.collect()
            native.learn(0.1)
        about, self.before = native.describe(), native.state()
        self.q = QNetwork(about["num_features"], about["num_actions"], 48, 32)
        self.optimiser, self.scale = Optimiser(self.q), RewardScaler(70, settings.discount)
        for name, tensor in self.tensors().items():
            tensor.copy_(torch.tensor(self.before[name]))
        self.optimiser.steps = int(self.before["optimiser.steps"])
        native.collect()
        self.rollout = {name: torch.from_numpy(array) for name, array in native.rollout().items()}

    def tensors(self):
        own = {f"optimiser.{name}": tensor for name, tensor in self.optimiser.tensors().items()}
        scale = {"reward.returns": self.scale.returns, "reward.moments": self.scale.moments}
        return self.q.state_dict(prefix="network.") | own | scale

    def learn(self, progress):
        settings, rollout = self.settings, self.rollout
        with torch.no_grad():
            values = self.q(rollout["obs"].flatten(0, 1)).amax(1).view_as(rollout["values"])
        np.testing.assert_allclose(rollout["values"], values, atol=1e-4)
        assert rollout["end_values"].any()
        rewards, ended = self.scale(rollout["rewards"], rollout["ended"]), rollout["ended"]
        targets, later = torch.zeros_like(rewards), values[-1]
        for t in reversed(range(len(rewards))):
            blend = torch.lerp(values[t + 1], later, settings.q_lambda)
            following = torch.where(ended[t], rollout["end_values"][t], blend)
            later = targets[t] = rewards[t] + settings.discount * following

        samples = [
            part.flatten(0, 1) for part in (rollout["obs"][:-1], rollout["actions"], targets)
        ]
        with torch.no_grad():
            errors = samples[2] - self.q(samples[0]).gather(1, samples[1][:, None])[:, 0]
            weights = priorities_of(errors * (settings.sample_share < 1)).rsqrt()
            logged, rate = self.native.learn(progress), settings.learning_rate * (1 - progress)
            steps = settings.epochs * -(-len(self.native.order(0)) // settings.minibatch_size)
            for parameter in self.q.parameters():
                parameter *= (1 - settings.weight_decay * rate) ** steps
        history = []
        for epoch in range(settings.epochs):
            for rows in torch.from_numpy(self.native.order(epoch)).split(settings.minibatch_size):
                obs, actions, wanted = (part[rows] for part in samples)
                taken = self.q(obs).gather(1, actions[:, None])[:, 0]
                loss = 0.5 * (taken - wanted).square()
                self.q.zero_grad()
                (weights[rows] * loss).mean().backward()
                nn.utils.clip_grad_norm_(self.q.parameters(), settings.max_gradient_norm)
                self.optimiser.step(obs, rate, rate * settings.row_rate_scale)
                history.append([loss.mean().item(), taken.mean().item()])
        losses = dict(zip(("q_loss", "action_value"), np.mean(history, 0), strict=True))
        assert logged == pytest.approx(losses, rel=2e-3, abs=1e-5)
        return self.native.state()


GAMES = ["pacman", "twinbee", "minatar_freeway"]


@pytest.mark.parametrize("game", GAMES[:2])
def test_the_gradients_are_autograds(game):
    # With one minibatch and no movement, the optimiser's running means give the gradient back.
    twin = Twin(game, learning_rate=0, epochs=1, minibatch_size=10**6)
    before, after = twin.before, twin.learn(0.25)
    for name, parameter in twin.q.named_parameters():
        if name == "rows.weight":
            moved = after["optimiser.row_totals"] != before["optimiser.row_totals"]
            squares = after["optimiser.row_squares"] - 0.999 * before["optimiser.row_squares"]
            found, expected = squares[moved] / 0.001, parameter.grad.square().mean(1).numpy()[moved]
        else:
            key = f"optimiser.means.{name}"
            found, expected = (after[key] - 0.9 * before[key]) / 0.1, parameter.grad.numpy()
        assert abs(expected).max() > 0
        np.testing.assert_allclose(found, expected, atol=1e-3 * abs(expected).max(), err_msg=name)


@pytest.mark.parametrize("game", GAMES)
def test_a_whole_update_is_the_same(game):
    twin = Twin(game, epochs=2, minibatch_size=500, q_lambda=0.6, life_cost=3)
    after = twin.learn(0.25)
    for name, tensor in twin.tensors().items():
        change = np.linalg.norm(tensor.numpy() - twin.before[name])
        assert np.linalg.norm(after[name] - tensor.numpy()) <= 0.02 * change, name


def test_a_run_resumes_evaluates_and_guides_the_search(cli, tmp_path):
    words = ["--param=minibatch_size=128", "--set=max_episode_steps=200", "-o", tmp_path]
    cli("train", "minatar_breakout", "--algorithm=pqn", "--steps=6e5", *words)
    result = json.loads((tmp_path / "result.json").read_text())
    assert result["mean"] > 5 * result["random"] and result["expert"] is None
    assert result["settings"]["algorithm"] == "pqn" and "clip_range" not in result["settings"]
    assert "q_loss" in (tmp_path / "log.csv").read_text()

    def score(agent, episodes):
        return gridcade.evaluate("minatar_breakout", agent, episodes, max_episode_steps=200).mean

    assert score(str(tmp_path), 100) == score(f"trained:policy={tmp_path}", 100) == result["mean"]
    assert score(f"search:policy={tmp_path}", 5) > 5 * result["random"]
    outputs = Checkpoint.load(tmp_path).policy().outputs(np.ones((1, 3), np.int32))
    assert outputs[0, -1] == outputs[0, :-1].max()

    again = ["train", "minatar_breakout", "--resume", "--steps=7e5", "-o", tmp_path]
    assert "run to resume has algorithm pqn" in cli(*again, "--algorithm=ppo", status=2)
    assert "only the native learner has pqn" in cli(*again, "--learner=torch", status=2)
    cli(*again)
    assert Checkpoint.load(tmp_path).steps >= 7e5


def test_a_sweep_compares_the_algorithms_by_name(tmp_path):
    settings = {"algorithm": ["ppo", "pqn"], "num_envs": 64}
    sweep("breakout", tmp_path, settings=settings, seeds=1, steps=1, max_episode_steps=20)
    assert [label.split(",")[0] for label in report(tmp_path).settings] == ["ppo", "pqn"]


def test_a_start_brings_its_algorithm_and_the_other_is_refused(tmp_path):
    given = {"steps": 1, "max_episode_steps": 20}
    train("breakout", tmp_path / "a", settings=SMALL, **given)
    result = train("breakout", tmp_path / "b", init_from=tmp_path / "a", **given)
    assert result["settings"]["algorithm"] == "pqn"
    with pytest.raises(ValueError, match="trained with pqn, not ppo"):
        ppo = {"algorithm": "ppo"}
        train("breakout", tmp_path / "c", init_from=tmp_path / "a", settings=ppo, **given)


def test_settings_of_the_other_algorithm_are_refused(cli, tmp_path):
    said = cli(
        "train", "pacman", "--algorithm=pqn", "--param=clip_range=1", "-o", tmp_path, status=2
    )
    assert "clip_range is a setting of ppo, and the algorithm is pqn" in said
    with pytest.raises(ValueError, match="no setting 'q_lamda'.* q_lambda, "):
        Settings(algorithm="pqn", q_lamda=0.5)
    assert not any(tmp_path.iterdir())
