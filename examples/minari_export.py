"""Exports episodes of mixed quality as a Minari dataset. Needs ``gridcade[minari]``."""

import minari

from gridcade.minari import export


def main(dataset_id: str = "gridcade/pacman/mixed-v0", episodes: int = 30) -> list[float]:
    agents = ["random", "expert:epsilon=0.2", "expert"]
    export(dataset_id, "pacman", agents, episodes, view=15, max_episode_steps=1000)

    dataset = minari.load_dataset(dataset_id)
    returns = [float(episode.rewards.sum()) for episode in dataset]
    print(f"{dataset.total_steps} steps, with returns from {min(returns)} to {max(returns)}")
    return returns


if __name__ == "__main__":
    main()
