"""Lets any function from a prompt to a reply play a game, such as a call to a language model.

Run as a program, it asks you.
"""

import dataclasses
import re
import sys
from collections.abc import Callable, Sequence

import gridcade

PROMPT = """You are playing {game}.

{rules}

{screen}
The actions are: {actions}.
End your reply with "Action: " and one of them.
"""


@dataclasses.dataclass
class Outcome:
    score: int = 0
    steps: int = 0
    #: Replies that named no action. Each was played as the first one, which does nothing.
    unreadable: int = 0


def action_in(reply: object, names: Sequence[str]) -> int | None:
    """The keys after the last "Action:", in any order, or else the last ones that it names."""
    *reasoning, answer = str(reply).lower().replace("no-op", "noop").split("action:")
    actions = [set(name.split("_")) for name in names]
    key = "|".join(set().union(*actions))
    phrases = re.findall(rf"(?<![a-z])(?:{key})(?:(?:[ ,+_-]|and)*(?:{key}))*(?![a-z])", answer)
    held = set(re.findall(key, phrases[0 if reasoning else -1])) if phrases else None
    return actions.index(held) if held in actions else None


def play(game: str, ask: Callable[[str], object], seed: int = 0, steps: int = 200) -> Outcome:
    env = gridcade.make(game, render_mode="text", max_episode_steps=steps)
    env.reset(seed=seed)
    outcome, ended = Outcome(), False
    while not ended:
        actions = ", ".join(env.action_names)
        prompt = PROMPT.format(game=env.game, rules=env.rules, screen=env.render(), actions=actions)
        action = action_in(ask(prompt), env.action_names)
        _, _, terminated, truncated, info = env.step(action or 0)
        ended = terminated or truncated
        outcome = Outcome(info["score"], outcome.steps + 1, outcome.unreadable + (action is None))
    return outcome


if __name__ == "__main__":
    print(play(sys.argv[1] if len(sys.argv) > 1 else "pacman", lambda text: input(text + "\n> ")))
