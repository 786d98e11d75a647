"""The speed of one batch of all games beside separate batches, for docs/research.md."""

from typing import Any

import ours
from timing import Loop, interleaved

import gridcade

ROUNDS, SECONDS = 9, 0.1
FORMATS: list[dict[str, Any]] = [{"view": 15}, {"view": 15, "obs": "packed"}, {"obs": "sparse"}]


def in_turn(games: list[str], **options: Any) -> Loop:
    """A batch for each game, with as many environments in all."""
    loops = [ours.random_play(game, ours.NUM_ENVS // len(games), **options) for game in games]
    return Loop(lambda: [loop.step() for loop in loops], sum(loop.num_envs for loop in loops))


def main() -> None:
    games = gridcade.games()
    print("| options | million steps a second | of separate, common | of separate, own planes |")
    for options in FORMATS:
        loops = {
            "mixed": ours.random_play("+".join(games), num_threads=1, **options),
            "common": in_turn(games, common=True, num_threads=1, **options),
            "own": in_turn(games, num_threads=1, **options),
        }
        mixed, common, own = (rate.median for rate in interleaved(loops, ROUNDS, SECONDS).values())
        print(f"| {options} | {mixed / 1e6:.1f} | {mixed / common:.0%} | {mixed / own:.0%} |")


if __name__ == "__main__":
    main()
