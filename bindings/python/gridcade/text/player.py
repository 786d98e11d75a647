"""A policy from any function from a prompt to a reply."""

import collections
import dataclasses
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import Any

from gridcade._env.options import as_count
from gridcade.aliases import PathLike
from gridcade.text.policy import Texts
from gridcade.text.replies import action_in
from gridcade.text.transcript import Place, Transcript

#: The default prompt. Your own may have any of these fields.
PROMPT = """You are playing a game.

{rules}

{history}This is the game now:

{screen}
The actions are: {actions}.{repeat}
End your reply with "Action: " and one of them.
"""


@dataclasses.dataclass
class _Episode:
    #: Earlier screens, each with what was played.
    history: collections.deque[str]
    action: int = 0


class Player:
    """A policy that asks a language model. Give it to `gridcade.evaluate` or `gridcade.record`.

    ``ask`` takes a prompt and returns the reply. A reply that names no action is played as noop,
    and counted. After an exception the player goes on where it stopped. It asks again only where
    the reply was None or blank.

    Args:
        history: How many earlier screens, with their actions, each prompt shows.
        repeat: For how many steps each action is played.
        at_once: How many episodes it asks about at the same time, each on a thread.
        batched: Whether ``ask`` takes a list of up to ``at_once`` prompts, and returns a list.
        transcript: A file that keeps the replies. A prompt that is in it is not sent again, so
            give each model a file of its own.
        prompt: A template like `PROMPT`.
    """

    def __init__(
        self,
        ask: Callable[[Any], Any],
        *,
        history: int = 0,
        repeat: int = 1,
        at_once: int = 1,
        batched: bool = False,
        transcript: PathLike | None = None,
        prompt: str = PROMPT,
    ) -> None:
        if not callable(ask):
            raise TypeError(f"ask is {ask!r}; it must be a function from a prompt to a reply")
        self._history = as_count("history", history)
        self._repeat, self._at_once = as_count("repeat", repeat), as_count("at_once", at_once)
        if 0 in (self._repeat, self._at_once):
            raise ValueError("repeat and at_once must be at least 1")
        fields = ("rules", "history", "screen", "actions", "repeat")
        try:
            prompt.format(**dict.fromkeys(fields, ""))
        except (LookupError, ValueError) as error:
            raise ValueError(
                f"the prompt has a wrong field, {error}; its fields are {', '.join(fields)}, and "
                "any other brace must be doubled"
            ) from None
        self._ask, self._batched, self._template = ask, batched, prompt
        self._transcript = Transcript(transcript)
        self._episodes: dict[int, _Episode] = {}  # The keys are slots.

    def __call__(self, texts: Texts) -> list[int]:
        if not isinstance(texts, Texts):
            raise TypeError("a Player reads text; give it to gridcade.evaluate or gridcade.record")
        prompts = {}
        for slot, (screen, (*_, step)) in enumerate(zip(texts, texts.places, strict=True)):
            if step == 0:
                self._episodes[slot] = _Episode(collections.deque(maxlen=self._history))
            if screen and step % self._repeat == 0:
                prompts[slot] = self._prompt(texts, slot)
        questions = [(texts.places[slot], prompt) for slot, prompt in prompts.items()]
        self._ask_all([one for one in questions if self._transcript.reply_to(*one) is None])
        for slot, question in zip(prompts, questions, strict=True):
            action = action_in(self._transcript.reply_to(*question), texts.action_names)
            texts.replies += 1
            texts.unreadable += action is None
            episode = self._episodes[slot]
            episode.action = action or 0
            played = texts.action_names[episode.action]
            episode.history.append(f"An earlier screen:\n\n{texts[slot]}\nYou played: {played}\n\n")
        return [self._episodes[slot].action for slot in range(len(texts))]

    def _prompt(self, texts: Texts, slot: int) -> str:
        return self._template.format(
            rules=texts.rules,
            history="".join(self._episodes[slot].history),
            screen=texts[slot],
            actions=", ".join(texts.action_names),
            repeat=f" Yours is played for {self._repeat} steps." if self._repeat > 1 else "",
        )

    def _ask_all(self, questions: list[tuple[Place, str]]) -> None:
        size = self._at_once if self._batched else 1
        parts = [questions[first : first + size] for first in range(0, len(questions), size)]
        if self._batched or self._at_once == 1:
            for part in parts:
                self._ask_some(part)
            return
        threads = ThreadPoolExecutor(self._at_once)
        try:
            asked = [threads.submit(self._ask_some, part) for part in parts]
            for done in wait(asked, return_when=FIRST_EXCEPTION).done:
                done.result()
        finally:  # Replies that are on their way are still kept.
            threads.shutdown(cancel_futures=True)

    def _ask_some(self, questions: Sequence[tuple[Place, str]]) -> None:
        prompts = [prompt for _, prompt in questions]
        replies = self._ask(prompts) if self._batched else [self._ask(prompts[0])]
        if isinstance(replies, str) or len(replies := list(replies)) != len(prompts):
            raise ValueError(f"ask got {len(prompts)} prompts, and must return as many replies")
        for question, reply in zip(questions, replies, strict=True):
            if isinstance(reply, str):
                self._transcript.add(*question, reply)
        for wrong in {type(reply) for reply in replies if not isinstance(reply, str | None)}:
            raise TypeError(f"ask returned a {wrong.__name__}; it must return text")
