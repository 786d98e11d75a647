"""A user's learner: a function of a `Run`, whose other parameters are its settings."""

import dataclasses
import importlib
import inspect
import itertools
import traceback
import typing
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from gridcade.runs.plan import Plan
from gridcade.runs.run import Run
from gridcade.runs.settings import as_recorded, read_setting
from gridcade.train.sources import PREFIX, import_afresh, name_and_hash, refuse_while_importing

_T = typing.TypeVar("_T")
_NONE = inspect.Parameter.empty
_OUR_FRAMES = (str(Path(__file__).parents[1]), str(Path(importlib.__file__).parent), "<frozen")


@dataclasses.dataclass(frozen=True)
class OwnLearner:
    #: ``python:module.function``.
    name: str
    #: A hash of its source file.
    source: str
    function: Callable[..., Any]

    @classmethod
    def named(cls, learner: Any) -> "OwnLearner | str | None":
        """From a function or its name. Anything else is left as it is, for a built-in learner."""
        refuse_while_importing()
        if inspect.isfunction(learner):
            return cls(*name_and_hash(learner), learner)
        if isinstance(learner, str) and learner.startswith(PREFIX):
            function, source = _in_users_code(lambda: import_afresh(learner))
            return cls(learner, source, function)
        return typing.cast(str | None, learner)

    def settings_from(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Every setting, as a plan records it."""
        arguments = self._arguments(given)
        settings = {name: as_recorded(value) for name, value in arguments.items()}
        for name, value in self._arguments({name: settings[name] for name in given}).items():
            if name in given and value != arguments[name]:
                raise ValueError(f"{name} is {given[name]!r}; it must be plain text or numbers")
        return settings

    def train(self, run: Run) -> dict[str, Any]:
        """Returns the result."""
        plan: Plan = run.plan
        given = {name: plan.settings[name] for name in plan.given or ()}
        arguments = {name: value for name, value in self._arguments(given).items() if name in given}

        def to_the_end() -> dict[str, Any]:
            try:
                policy = self.function(run, **arguments)
            except SystemExit as stop:
                raise RuntimeError(f"{self.name} exited; it must return its policy") from stop
            if run.result is None and not callable(policy):
                raise ValueError(f"{self.name} returned {policy!r}; it must return its policy")
            return run.result or run.finish(policy)

        return _in_users_code(to_the_end)

    def _arguments(self, given: Mapping[str, Any]) -> dict[str, Any]:
        parameters = list(inspect.signature(self.function).parameters.values())
        if not parameters or parameters[0].kind > inspect.Parameter.VAR_POSITIONAL:
            raise ValueError(f"{self.name} must take the run as its first parameter")
        others = parameters[1:]
        named = {p.name: p for p in others if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}
        takes_any = any(p.kind == p.VAR_KEYWORD for p in others)
        for name in () if takes_any else given.keys() - named.keys():
            known = f"its settings are: {', '.join(named)}" if named else "it has none"
            if any(dataclasses.is_dataclass(p.default) for p in others):
                known += ". To set a dataclass's fields, take **settings and make it from those"
            raise ValueError(f"{self.name} has no setting {name!r}; {known}")
        arguments = {name: parameter.default for name, parameter in named.items()}
        for name, value in given.items():
            default = arguments.get(name, _NONE)
            arguments[name] = read_setting(name, value, self._annotation(name), default)
        for name in (name for name, value in arguments.items() if value is _NONE):
            raise ValueError(f"{self.name} needs a value for {name}: give --param {name}=VALUE")
        return arguments

    def _annotation(self, name: str) -> Any:
        """One at a time, since another may name what only a type checker imports."""
        function = inspect.unwrap(self.function)

        def alone() -> None: ...

        with suppress(KeyError, NameError):
            alone.__annotations__ = {name: function.__annotations__[name]}
            return typing.get_type_hints(alone, function.__globals__)[name]
        return _NONE


def _in_users_code(call: Callable[[], _T]) -> _T:
    """Marks the place in a traceback from which `users_traceback` looks."""
    return call()


def users_traceback(error: BaseException) -> str | None:
    """From the first line of the user's own, if the error came through a learner or its module."""
    frames = traceback.walk_tb(error.__traceback__)
    codes = [frame.f_code for frame, _ in frames]
    if _in_users_code.__code__ not in codes:
        return None
    ours = codes.index(_in_users_code.__code__)
    ours += len(
        [*itertools.takewhile(lambda c: c.co_filename.startswith(_OUR_FRAMES), codes[ours:])]
    )
    if ours == len(codes) and not isinstance(error, SyntaxError):
        return None
    rest = error.__traceback__
    for _ in range(ours):
        rest = rest and rest.tb_next
    return "".join(traceback.format_exception(type(error), error, rest)).rstrip()
