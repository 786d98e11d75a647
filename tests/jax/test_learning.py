"""Published libraries, and our example, learn and search on the environment."""

import runpy
from pathlib import Path

import jax
import jax.numpy as jnp
import mctx
import rejax
from jax import random

import gridcade
import gridcade.jax

ROOT = Path(__file__).parents[2]
KEY = random.key(0)


def test_mctx_searches_the_game_and_beats_random_play():
    env, _ = gridcade.jax.make("pacman", obs="packed")
    count = 8
    flat, no_value = jnp.zeros((count, env.num_actions)), jnp.zeros(count)

    def expand(_, key, actions, states):
        keys = random.split(key, count)
        _, states, rewards, _, info = jax.vmap(env.step_env)(keys, states, actions)
        node = {"prior_logits": flat, "value": no_value, "discount": 0.9 * info["discount"]}
        return mctx.RecurrentFnOutput(reward=rewards, **node), states

    def play(states, key):
        search_key, *keys = random.split(key, count + 1)
        root = mctx.RootFnOutput(prior_logits=flat, value=no_value, embedding=states)
        actions = mctx.gumbel_muzero_policy(None, search_key, root, expand, 48).action
        _, states, rewards, *_ = jax.vmap(env.step_env)(jnp.stack(keys), states, actions)
        return states, rewards

    start = jax.vmap(env.reset)(random.split(KEY, count))[1]
    rewards = jax.lax.scan(play, start, random.split(KEY, 100))[1]
    chance = gridcade.evaluate("pacman", "random", max_episode_steps=100).mean
    assert rewards.sum(0).mean() > 2 * chance


def test_rejax_learns_to_eat_dots():
    options = {"view": 5, "dtype": "float32", "reward": "sign", "max_episode_steps": 60}
    env, _ = gridcade.jax.make("pacman", five_values=True, **options)
    ppo = rejax.PPO.create(env=env, total_timesteps=49_152, eval_freq=49_152, learning_rate=3e-3)
    _, (_, returns) = jax.jit(ppo.train)(KEY)
    assert returns[-1].mean() > 2 * returns[0].mean() > 0


def test_the_example_learns_breakout_with_a_run_for_each_seed(tmp_path):
    main = runpy.run_path(str(ROOT / "examples/jax_pqn.py"))["main"]
    main("minatar_breakout", tmp_path, steps=300_000, seeds=2)
    runs = gridcade.experiments.report(tmp_path).settings["JAX PQN"]["minatar_breakout"]
    assert [len(run.curve) for run in runs] == [23, 23]
    assert len(list(tmp_path.glob("*/weights.npz"))) == 2
    means = [run.score for run in runs]
    assert len(set(means)) == 2
    assert min(means) > 5 * gridcade.evaluate("minatar_breakout", "random").mean


def test_a_run_scores_a_policy_with_the_actions_of_its_gymnax_id(tmp_path):
    with gridcade.experiments.Run(tmp_path, "minatar_freeway", steps=1) as run:
        env, _ = gridcade.jax.make("Freeway-MinAtar", **run.env_options())
        result = run.finish(lambda obs: [env.action_names.index("up")] * len(obs))
    assert env.num_actions == 3
    assert result["mean"] == gridcade.evaluate("minatar_freeway", "constant:up").mean > 18
