"""Makes environments by name, and tells gymnax about them."""

from functools import partial
from typing import Any, Literal, overload

import gymnax

from gridcade import _native
from gridcade._env.options import as_text, has_cells
from gridcade.jax.env import Env
from gridcade.jax.five_values import FiveValues
from gridcade.jax.params import Params
from gridcade.minatar.names import GYMNAX_FAMILY, gymnax_id_of


@overload
def make(
    game: str, *, five_values: Literal[False] = False, **options: Any
) -> tuple[Env, Params]: ...
@overload
def make(game: str, *, five_values: bool, **options: Any) -> tuple[Env | FiveValues, Params]: ...
def make(game: str, **options: Any) -> tuple[Env | FiveValues, Params]:
    """An environment and its parameters. It takes the options of `gridcade.make`.

    Planes are channels-last, and episodes have a step limit, unless the options say otherwise.
    With ``five_values=True``, the environment is wrapped in `FiveValues`. gymnax's ids, such as
    ``"Breakout-MinAtar"``, have its spaces and its protocol, which options may override.
    """
    env = _environment(game, **options)
    return env, env.default_params


def _environment(game: str, /, five_values: bool = False, **options: Any) -> Env | FiveValues:
    if five_values not in (True, False):
        raise TypeError(f"five_values is {five_values!r}; it must be True or False")
    is_one = isinstance(game, str) and "+" not in game
    is_gymnaxs = is_one and _native.family_of(game) == GYMNAX_FAMILY
    env = _as_in_gymnax(game, **options) if is_gymnaxs else Env(game, **options)
    return FiveValues(env) if five_values else env


def _as_in_gymnax(task: str, /, use_minimal_action_set: bool = True, **given: Any) -> Env:
    """Options that contradict the task's give its plain game, with the task's other options."""
    game, fixed = _native.game_of_task(task), _native.canonical_options(task, {})
    options = fixed | {"minimal_actions": use_minimal_action_set and not given.get("common")}
    if has_cells(given):
        options["dtype"] = "float32"
    options |= given
    is_task = _native.canonical_options(game, as_text({k: options[k] for k in fixed})) == fixed
    return Env(task if is_task else game, gymnax_id_of(game), **options)


def register_all() -> None:
    if not hasattr(gymnax, "register"):  # gymnax 0.0.x has a closed list.
        return
    for env_id in _native.games().values():
        if env_id not in gymnax.registered_envs:
            gymnax.register(env_id, partial(_environment, env_id))
