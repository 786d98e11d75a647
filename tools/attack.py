"""Looks for a way to score without playing well."""

import itertools

import gridcade

SCREENING_EPISODES = 20
FINALISTS = 10
REPLAYED_SEEDS = 10


def best_of(game: str, agents: list[str]) -> gridcade.Evaluation:
    """Screens many agents on a few episodes, and scores the best of them on the standard 100."""
    screened = sorted(agents, key=lambda a: -gridcade.evaluate(game, a, SCREENING_EPISODES).mean)
    return max((gridcade.evaluate(game, a) for a in screened[:FINALISTS]), key=lambda r: r.mean)


def attack(game: str) -> dict[str, str]:
    """One column of the table in docs/baselines.md."""
    names = gridcade.make(game).action_names
    constants = [gridcade.evaluate(game, f"constant:{name}") for name in names]
    cycles = [
        f"cycle:{','.join(cycle)}"
        for length in (2, 3)
        for cycle in itertools.product(names, repeat=length)
        if len(set(cycle)) > 1
    ]
    replays = [
        f"cycle:{','.join(map(str, gridcade.Replay.play(game, 'expert', seed).actions))}"
        for seed in range(REPLAYED_SEEDS)
    ]
    expert = gridcade.evaluate(game, "expert").mean

    def share(result: gridcade.Evaluation) -> str:
        return f"{result.mean:,.1f} ({result.mean / expert:.1%})"

    return {
        "best constant action": share(max(constants, key=lambda result: result.mean)),
        "best cycle of two or three": share(best_of(game, cycles)),
        "best replay of the expert on other seeds": share(best_of(game, replays)),
        "longest episode of a constant action": f"{max(r.lengths.max() for r in constants):,}",
    }
