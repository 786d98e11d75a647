"""A user's learner: a function of a `Run`, whose other parameters are its settings."""

import dataclasses
import functools
import importlib
import inspect
import sys
import traceback
import types
import typing
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

from gridcade.players.functions import signature_of
from gridcade.runs.code import Code, pinned
from gridcade.runs.run import Run
from gridcade.runs.settings import as_recorded, read_setting
from gridcade.train import sources

_T = typing.TypeVar("_T")
_NONE = inspect.Parameter.empty
_OUR_FRAMES = (str(Path(__file__).parents[1]), str(Path(importlib.__file__).parent), "<frozen")


@dataclasses.dataclass(frozen=True)
class _Setting:
    """A parameter of a learner, or a ``field`` of one whose ``whole`` value is a dataclass."""

    parameter: str
    annotation: Any = _NONE
    default: Any = _NONE
    field: str | None = None
    whole: Any = None


@dataclasses.dataclass(frozen=True)
class OwnLearner:
    #: ``python:module.function``.
    name: str
    code: Code
    function: Callable[..., Any]

    @classmethod
    def named(cls, learner: Any) -> "OwnLearner | str | None":
        """Takes a function or its name. Anything else is left as it is, for a built-in learner."""
        sources.refuse_while_importing()
        if inspect.isfunction(learner):
            return cls(*sources.name_and_code(learner), learner)
        if isinstance(learner, str) and learner.startswith(sources.PREFIX):
            function, code = _in_users_code(lambda: sources.import_afresh(learner))
            return cls(learner, code, function)
        return typing.cast(str | None, learner)

    def settings_from(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Every setting, as a plan records it. A default that can't be recorded is in the code."""
        values, settings = self._values(given), {}
        for name, value in values.items():
            with nullcontext() if name in given else suppress(TypeError):
                settings[name] = as_recorded(name, value)
        for name, value in self._values({name: settings[name] for name in given}).items():
            if name in given and value != values[name]:
                raise ValueError(f"{name} is {given[name]!r}; it must be plain text or numbers")
        self._arguments(given)  # A dataclass may check its fields.
        return settings

    def train(self, run: Run) -> dict[str, Any]:
        """Returns the result."""
        arguments = self._arguments(run.plan.given_settings)

        def to_the_end() -> dict[str, Any]:
            try:
                policy = self.function(run, **arguments)
            except SystemExit as stop:
                raise RuntimeError(f"{self.name} exited; it must return its policy") from stop
            if run.result is None and not callable(policy):
                raise ValueError(f"{self.name} returned {policy!r}; it must return its policy")
            return run.result or run.finish(policy)

        with pinned(self.code.files):
            return _in_users_code(to_the_end)

    def _values(self, given: Mapping[str, Any]) -> dict[str, Any]:
        known, takes_any = self._settings
        for name in () if takes_any else given.keys() - known.keys():
            others = f"its settings are: {', '.join(known)}" if known else "it has none"
            raise ValueError(f"{self.name} has no setting {name!r}; {others}")
        values = {name: setting.default for name, setting in known.items()}
        for name, value in given.items():
            setting = known.get(name, _Setting(name))
            values[name] = read_setting(name, value, setting.annotation, setting.default)
        for name in (name for name, value in values.items() if value is _NONE):
            raise ValueError(f"{self.name} needs a value for {name}: give --param {name}=VALUE")
        return values

    def _arguments(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The function keeps its own default for whatever is left out."""
        values, (known, _) = self._values(given), self._settings
        fields = {name: one for name, one in known.items() if one.field}
        arguments = {name: values[name] for name in values if name in given and name not in fields}
        for parameter, whole in {one.parameter: one.whole for one in fields.values()}.items():
            own = [name for name in given if name in fields and fields[name].parameter == parameter]
            changes = {str(fields[name].field): values[name] for name in own}
            if isinstance(whole, type):
                arguments[parameter] = whole(**changes)
            elif changes:
                arguments[parameter] = dataclasses.replace(whole, **changes)
        return arguments

    @functools.cached_property
    def _settings(self) -> tuple[dict[str, _Setting], bool]:
        """Its settings by name, and whether it takes any others."""
        parameters = list(signature_of(self.function).parameters.values())
        if not parameters or parameters.pop(0).kind > inspect.Parameter.VAR_POSITIONAL:
            raise ValueError(f"{self.name} must take the run as its first parameter")
        home = inspect.unwrap(self.function).__globals__
        found: list[_Setting] = []
        for one in (p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)):
            annotation = _resolved(one.annotation, home)
            is_required = one.default is _NONE
            whole = annotation if is_required else one.default
            if dataclasses.is_dataclass(whole) and isinstance(whole, type) == is_required:
                found += _fields_as_settings(one.name, whole)
            else:
                found.append(_Setting(one.name, annotation, one.default))
        names = [setting.field or setting.parameter for setting in found]
        known = {
            f"{one.parameter}.{name}" if one.field and names.count(name) > 1 else name: one
            for name, one in zip(names, found, strict=True)
        }
        return known, any(p.kind == p.VAR_KEYWORD for p in parameters)


def _fields_as_settings(parameter: str, whole: Any) -> Iterator[_Setting]:
    """``whole`` is a dataclass, or an instance of one."""
    home = getattr(sys.modules.get(whole.__module__), "__dict__", {})
    for field in (field for field in dataclasses.fields(whole) if field.init):
        if not isinstance(whole, type):
            default = getattr(whole, field.name)
        elif field.default_factory is not dataclasses.MISSING:
            default = field.default_factory()
        else:
            default = _NONE if field.default is dataclasses.MISSING else field.default
        yield _Setting(parameter, _resolved(field.type, home), default, field.name, whole)


def _resolved(annotation: Any, home: dict[str, Any]) -> Any:
    """Each is resolved alone, since another may name what only a type checker imports."""
    with suppress(NameError):
        holder = types.SimpleNamespace(__annotations__={"it": annotation})
        return typing.get_type_hints(holder, home)["it"]
    return _NONE


def _in_users_code(call: Callable[[], _T]) -> _T:
    """Marks the place in a traceback from which `users_traceback` looks."""
    return call()


def users_traceback(error: BaseException) -> str | None:
    """Starts at the user's first line. None unless the error came through the user's code."""
    rest = error.__traceback__
    while rest and rest.tb_frame.f_code is not _in_users_code.__code__:
        rest = rest.tb_next
    is_marked = rest is not None
    while rest and rest.tb_frame.f_code.co_filename.startswith(_OUR_FRAMES):
        rest = rest.tb_next
    if not (rest or (is_marked and isinstance(error, SyntaxError))):
        return None
    return "".join(traceback.format_exception(type(error), error, rest)).rstrip()
