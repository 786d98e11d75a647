"""Lets any function from a prompt to a reply play a game, such as a call to a language model.

Run as a program, it asks you.
"""

import dataclasses
import itertools
import operator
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

SYNONYMS = {"north": "up", "south": "down", "west": "left", "east": "right", "shoot": "fire"}
SYNONYMS |= dict.fromkeys(["no-op", "no op", "none", "nothing", "stay", "wait"], "noop")

# The parts of a reply, which is in lower case and has lost its Markdown.
FILLER = r"(?:(?:so|therefore|thus|ok|okay|no|yes)[,:]? )*"
INTENT = (
    r"(?:i(?:'ll|'m| will| am| should)? |let's )?(?:(?:choose|going|want) to )?"
    r"(?:go|going|move|moving|turn|head|fly|press|choose|pick|do) (?:to the )?[\"']?"
)
# After most other words, as in "previous action:", a label does not bring the decision.
LABEL = (
    r"(?:(?<![\w ])|(?<=\W )) *(?:(?:so|my|the|final|next|best|chosen|selected|i|choose)[ _])*"
    r"(?:action|answer|move|decision)(?:[\"']? *(?:[:=\n]|is\b:?)|(?<!/action)(?<!/answer)>)"
    r"|boxed(?={)"
)
REASON = r"[\"']?(?: *[(\u2013\u2014]| -|,? (?:because|since|as|so|to|towards?)\b)"
END = r"[\"']? *(?:$|[\n.!<>)\]}])"
# An alternative right after the decision, or a change of mind anywhere later.
DOUBT = (
    r"[^\w.\n]*(?:or|then|maybe|if|unless)\b|\W*or\b|[^.\n]*, but\b"
    r"|.*[.!?,\n-] *(?:wait[,.!]|no,|actually|on second)"
)


@dataclasses.dataclass
class Outcome:
    score: int = 0
    steps: int = 0
    #: Replies with no clear action. Each was played as the first one, which does nothing.
    unreadable: int = 0


def action_in(reply: object, names: Sequence[str]) -> int | None:
    """The action that a reply decides on. None if it has no decision, or an unclear one.

    A decision follows a label, as in "Action: left", JSON or a tag. In a reply with no label, it is
    a sentence such as "Left." or "I'll go left because...". A mere mention is never one.
    """
    text = re.sub(r"[^\S\n]+", " ", str(reply or "")).lower().replace("\u2019", "'")
    text = text.rpartition("</think>")[2].partition("<think>")[0]
    text = re.sub(r"```\w*\n|\\text\w*|[*`#\\$]|(?<![a-z])_+|_+(?![a-z])", "", text).strip()
    actions = [set(name.split("_")) for name in names]
    keys = {key: key for action in actions for key in action}
    keys |= {word: key for word, key in SYNONYMS.items() if word not in keys}
    key = "|".join(sorted(keys, key=len, reverse=True))
    phrase = rf"(?P<keys>(?:{key})(?:(?:[ ,+&_-]|and)*(?:{key}))*)\b"

    def action_of(decision: re.Match[str] | None) -> int | None:
        if decision is None or re.match(DOUBT, text[decision.end("keys") :], re.S):
            return None
        held = {keys[word] for word in re.findall(key, decision["keys"])}
        return actions.index(held) if held in actions else None

    if labels := list(re.finditer(LABEL, text)):
        answer = re.compile(rf"[\s\"'\[({{<]*(?:{INTENT})?{phrase}(?={REASON}|{END}|[\"']?[,;])")
        answers = (answer.match(text, label.end()) for label in labels)
        decisions = list(itertools.dropwhile(operator.not_, answers))  # Such as a heading.
        # The prompt asks for the action at the end, so one that is there overrules earlier ones.
        if decisions and (last := decisions[-1]) and not re.search(r"\w", text[last.end() :]):
            decisions = [last]
    else:
        # Only a verb tells "Go up to the dot" from "Up to now".
        ending = rf"(?(verb)(?={REASON}|{END})|(?=,? because|{END}))"
        start = rf"(?:^|(?<=[.!?\n]))[ \"']*(?!wait){FILLER}"
        decisions = list(re.finditer(rf"{start}(?P<verb>{INTENT})?{phrase}{ending}", text))
    chosen = set(map(action_of, decisions))
    return chosen.pop() if len(chosen) == 1 else None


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
