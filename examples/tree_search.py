"""Plans by Monte Carlo search over clones of the game, made with ``copy_state``."""

import numpy as np

import gridcade

DISCOUNT = 0.95
DEATH_COST = 500  # The unit is points.


class Search:
    """Tries each action, and many random ways of going on from it, all in one batch."""

    def __init__(self, game: str, rollouts: int, depth: int) -> None:
        self.num_actions = len(gridcade.make(game).action_names)
        self.first_actions = np.arange(self.num_actions).repeat(rollouts)
        # The search never looks at observations, so it asks for the cheapest.
        self.clones = gridcade.make_vec(game, len(self.first_actions), obs="packed", view=3)
        self.clones.reset(seed=0)
        self.depth = depth
        self.rng = np.random.default_rng(0)

    def choose(self, state: bytes, lives: int) -> int:
        count = self.clones.num_envs
        self.clones.set_state([state], 0)
        # New seeds, or the clones would know the real game's future.
        self.clones.copy_state(0, np.arange(count), seeds=self.rng.integers(2**63, size=count))

        actions, values, alive = self.first_actions, np.zeros(count), np.ones(count, bool)
        for step in range(self.depth):
            _, rewards, terminated, _, info = self.clones.step(actions)
            died = terminated | (info["lives"] < lives)
            values += alive * DISCOUNT**step * (rewards - DEATH_COST * died)
            alive &= ~died
            turns = self.rng.random(count) < 1 / 3
            actions = np.where(turns, self.rng.integers(self.num_actions, size=count), actions)
        return int(values.reshape(self.num_actions, -1).mean(1).argmax())


def main(game: str = "pacman", steps: int = 1000, rollouts: int = 32, seed: int = 0) -> int:
    search = Search(game, rollouts, depth=16)
    env = gridcade.make(game)
    _, info = env.reset(seed=seed)
    for _ in range(steps):
        _, _, terminated, _, info = env.step(search.choose(env.get_state(), info["lives"]))
        if terminated:
            break
    random = gridcade.evaluate(game, "random", max_episode_steps=steps).mean
    print(f"In up to {steps} steps the search scores {info['score']}, and random {random:.0f}")
    return int(info["score"])


if __name__ == "__main__":
    main()
