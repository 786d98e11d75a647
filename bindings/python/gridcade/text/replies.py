"""Finds the action that a language model's reply decides on."""

import itertools
import operator
import re
from collections.abc import Sequence

_SYNONYMS = {"north": "up", "south": "down", "west": "left", "east": "right", "shoot": "fire"}
_SYNONYMS |= dict.fromkeys(["no-op", "no op", "none", "nothing", "stay", "wait"], "noop")

# The parts of a reply, which is in lower case and has lost its Markdown.
_FILLER = r"(?:(?:so|therefore|thus|ok|okay|no|yes)[,:]? )*"
_INTENT = (
    r"(?:i(?:'ll|'m| will| am| should)? |let's )?(?:(?:choose|going|want) to )?"
    r"(?:go|going|move|moving|turn|head|fly|press|choose|pick|do) (?:to the )?[\"']?"
)
# After most other words, as in "previous action:", a label does not bring the decision.
_LABEL = (
    r"(?:(?<![\w ])|(?<=\W )) *(?:(?:so|my|the|final|next|best|chosen|selected|i|choose)[ _])*"
    r"(?:action|answer|move|decision)(?:[\"']? *(?:[:=\n]|is\b:?)|(?<!/action)(?<!/answer)>)"
    r"|boxed(?={)"
    r"|(?<!previous )(?<!last )(?<!prior )(?<!earlier )\baction:(?= *[\w-]+\W*$)"
)
_REASON = r"[\"']?(?: *[(\u2013\u2014]| -|,? (?:because|since|as|so|to|towards?)\b)"
_END = r"[\"']? *(?:$|[\n.!<>)\]}])"
# An alternative right after the decision, or a change of mind anywhere later.
_DOUBT = (
    r"[^\w.\n]*(?:or|then|maybe|if|unless)\b|\W*or\b|, *i(?:'ll| will) (?:go|move)\b|, but\b"
    r"|.*[.!?,\n-] *(?:wait[,.!]|no,|actually|on second)"
)
# This takes back a decision in prose. After "Action:" or a tag, it is only a part of the reason.
_OBJECTION = r"[^.\n]*, but\b"
_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb", "''" + '"' * 5)
_EMOJI = r"[\u2600-\u27bf\u2b00-\u2bff\ufe0f\U0001f000-\U0001faff][\u200d ]*"


def _plain(reply: object) -> str:
    """Lower-case text without thinking, Markdown, emoji, or the fields beside a JSON action."""

    def action_alone(braces: re.Match[str]) -> str:
        values = re.findall(r"[\"']action[\"']\s*:\s*([\"'][^\"']*[\"'])", braces[0])
        return f"\naction: {values[0]}\n" if len(values) == 1 else braces[0]

    text = re.sub(r"[^\S\n]+", " ", str(reply or "")).lower().translate(_QUOTES)
    text = text.rpartition("</think>")[2].partition("<think>")[0]
    text = re.sub(r"\{[^{}]*\}", action_alone, re.sub(_EMOJI, "\n", text))
    return re.sub(r"```\w*\n|\\text\w*|[*`#\\$]|(?<![a-z])_+|_+(?![a-z])", "", text).strip()


def action_in(reply: object, names: Sequence[str]) -> int | None:
    """The action that a reply decides on. None if it has no decision, or an unclear one.

    A decision follows a label, as in "Action: left", JSON or a tag. In a reply with no label, it is
    a sentence such as "Left." or "I'll go left because...". A mere mention is never one.
    """
    text = _plain(reply)
    actions = [set(name.split("_")) for name in names]
    keys = {key: key for action in actions for key in action}
    keys |= {word: key for word, key in _SYNONYMS.items() if word not in keys}
    key = "|".join(sorted(keys, key=len, reverse=True))
    phrase = rf"(?P<keys>(?:{key})(?:(?:[ ,+&_-]|and)*(?:{key}))*)\b"
    labels = list(re.finditer(_LABEL, text))

    def action_of(decision: re.Match[str] | None) -> int | None:
        if decision is None:
            return None
        is_prose = not labels or text.endswith("is", 0, decision.start())
        doubt = f"{_DOUBT}|{_OBJECTION}" if is_prose else _DOUBT
        if re.match(doubt, text[decision.end("keys") :], re.S):
            return None
        held = {keys[word] for word in re.findall(key, decision["keys"])}
        return actions.index(held) if held in actions else None

    if labels:
        answer = re.compile(rf"[\s\"'\[({{<]*(?:{_INTENT})?{phrase}(?={_REASON}|{_END}|[\"']?[,;])")
        answers = (answer.match(text, label.end()) for label in labels)
        decisions = list(itertools.dropwhile(operator.not_, answers))  # A heading is no answer.
        # The prompt asks for the action at the end, so one that is there overrules earlier ones.
        if decisions and (last := decisions[-1]) and not re.search(r"\w", text[last.end() :]):
            decisions = [last]
    else:
        # Only a verb tells "Go up to the dot" from "Up to now".
        ending = rf"(?(verb)(?={_REASON}|{_END})|(?=,? because|{_END}))"
        start = rf"(?:^|(?<=[.!?\n]))[ \"']*(?!wait|right[.!] +\w){_FILLER}"
        decisions = list(re.finditer(rf"{start}(?P<verb>{_INTENT})?{phrase}{ending}", text))
    chosen = set(map(action_of, decisions))
    return chosen.pop() if len(chosen) == 1 else None
