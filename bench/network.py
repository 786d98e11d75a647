"""Times gridcade.nn beside its plain copy, for docs/network.md. Run it on an idle machine.

Both take turns on one thread, and a figure is the median of the rounds.
"""

import argparse
import itertools
import runpy
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from timing import Loop, interleaved, print_table

import gridcade
from gridcade.nn import Network

EXAMPLES = Path(__file__).parents[1] / "examples"
MINATAR = gridcade.games("minatar")
BATCHES = (1, 32, 128, 1024, 4096)


def plain_adam(parameters: Any, *given: Any, max_norm: float | None = None, **more: Any) -> Any:
    """PyTorch's fastest Adam on a CPU, after its clipping."""
    weights = list(parameters)
    optimiser = torch.optim.Adam(weights, *given, **more, fused=True)

    def clip(*_: Any) -> None:
        torch.nn.utils.clip_grad_norm_(weights, max_norm)

    if max_norm:
        optimiser.register_step_pre_hook(clip)
    return optimiser


def learner_in(file: Path, is_plain: bool = False) -> Callable[..., Any]:
    train = runpy.run_path(str(file))["train"]
    if is_plain:
        train.__globals__.update(Network=lambda *a, **k: Network(*a, **k).plain(), Adam=plain_adam)
    return train


def speed_of(train: Any, game: str, warm_up: int, steps: int, **settings: Any) -> float:
    """Samples a second with the environment, after the first ``warm_up`` steps."""
    starts = {}
    run = SimpleNamespace(seed=0, steps=warm_up + steps, folder=Path("none"), init_from=None)
    run.make = lambda **options: gridcade.make(game, **options)
    run.make_vec = lambda count, **options: gridcade.make_vec(game, count, num_threads=1, **options)
    run.evaluate = lambda step, _: starts.setdefault(step, time.perf_counter())
    run.log = run.log_episodes = run.save = lambda *_, **__: None
    train(run, **settings)
    return steps / (time.perf_counter() - starts[warm_up])


def compare(
    title: str, games: list[str], ways: dict[str, tuple[Any, int]], rounds: int, **how: Any
) -> None:
    """``ways`` has each learner and its steps. The last is ours."""
    by_way: list[list[float]] = [[] for _ in ways]
    for game in games:
        turns = [
            [speed_of(train, game, steps=steps, **how) for train, steps in ways.values()]
            for _ in range(rounds)
        ]
        for speeds, own in zip(by_way, zip(*turns, strict=True), strict=True):
            speeds.append(statistics.median(own))
    gains = [statistics.geometric_mean(np.divide(by_way[-1], speeds)) for speeds in by_way]
    rows = [
        [name, *(f"{speed:,.0f}" for speed in speeds), f"{gain:.1f}"]
        for name, speeds, gain in zip(ways, by_way, gains, strict=True)
    ]
    print_table(title, ["samples a second", *games, "our gain"], rows)


def observations_of(game: str, **options: Any) -> tuple[gridcade.VectorEnv, torch.Tensor]:
    """Shuffled ones from trained play, with one random action in twenty."""
    envs = gridcade.make_vec(game, 256, **options)
    envs.reset(seed=0)
    agent = gridcade.Agent("trained", envs, seed=0, epsilon=0.05)
    steps = (envs.step(agent.act())[0] for _ in range(632))
    obs = torch.from_numpy(np.concatenate(list(itertools.islice(steps, 600, None))))
    return envs, obs[torch.randperm(len(obs))]


def gain_in_a_pass(net: Network, obs: torch.Tensor, batch: int, rounds: int) -> float:
    def loop_of(module: torch.nn.Module) -> Loop:
        minibatches = itertools.cycle(obs.split(batch))

        def step() -> None:
            module.zero_grad()
            module(next(minibatches)).sum().backward()

        return Loop(step, batch)

    rates = interleaved({"ours": loop_of(net), "plain": loop_of(net.plain())}, rounds, 0.05)
    return rates["ours"].median / rates["plain"].median


def by_batch_size(rounds: int) -> None:
    rows = []
    for game, options in (
        *((game, {"channels_last": True}) for game in ("minatar_breakout", "minatar_freeway")),
        *(("pacman", {"obs": obs}) for obs in ("planes", "packed", "sparse")),
    ):
        envs, obs = observations_of(game, **options)
        net, inputs = Network(envs, 6, norm=True), {options.get("obs", "planes"): obs}
        if "planes" in inputs:
            inputs["random bits"] = torch.randint_like(obs, 2)
        for name, own in inputs.items():
            gains = (gain_in_a_pass(net, own, batch, rounds) for batch in BATCHES)
            rows.append([f"{game}, {name}", *(f"{gain:.1f}" for gain in gains)])
    print_table("The gain in a forward and a backward pass", ["batch", *map(str, BATCHES)], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["pqn", "dqn", "arcade", "batches"])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--against", type=Path, help="another file with a PQN, for MinAtar")
    arguments = parser.parse_args()
    torch.set_num_threads(1)

    def ways(example: str, plain_steps: int, steps: int) -> dict[str, tuple[Any, int]]:
        return {
            "plain": (learner_in(EXAMPLES / example, is_plain=True), plain_steps),
            "gridcade.nn": (learner_in(EXAMPLES / example), steps),
        }

    parts, rounds = arguments.parts, arguments.rounds
    if "pqn" in parts:
        other = {"other": (learner_in(arguments.against), 4 << 12)} if arguments.against else {}
        compare("PQN", MINATAR, other | ways("pqn.py", 4 << 12, 40 << 12), rounds, warm_up=1 << 12)
    if "dqn" in parts:
        how = {"warm_up": 5000, "exploring_steps": 1}
        compare("DQN", MINATAR, ways("dqn.py", 500, 3000), rounds, **how)
    if "arcade" in parts:
        how = {"warm_up": 1 << 12, "arcade": True}
        compare("PQN", gridcade.games(), ways("pqn.py", 1 << 12, 8 << 12), rounds, **how)
    if "batches" in parts:
        by_batch_size(rounds)


if __name__ == "__main__":
    main()
