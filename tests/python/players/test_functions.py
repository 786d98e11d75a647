"""Which parameter of a user's policy gets ``episode_start``."""

import functools
import operator
import pickle

import numpy as np
import pytest

import gridcade
from gridcade.players.functions import as_policy


def flag(obs, second):
    """Action 1 if it is given the starts."""
    return [int(isinstance(second, np.ndarray))]


def gets_starts(function):
    first, second = gridcade.Replay.play("breakout", function, steps=2).actions
    assert first == second
    return first == 1


def hidden(function):
    return lambda *arguments, **keywords: function(*arguments, **keywords)


ASKING = [
    flag,
    lambda obs, episode_start=None: flag(obs, episode_start),
    lambda obs, is_start=False, /: flag(obs, is_start),
    lambda obs, *, episode_start: flag(obs, episode_start),
    lambda obs, state=None, episode_start=None: flag(obs, state is None and episode_start),
    functools.partial(lambda obs, epsilon, episode_start: flag(obs, episode_start), epsilon=0.1),
    functools.partial(lambda weights, obs, new: flag(obs, new), None),
    hidden(flag),
]
NOT_ASKING = [
    lambda obs: [0],
    lambda obs, mask=None: flag(obs, mask),
    lambda obs, state=None, **others: flag(obs, state),
    lambda obs, greedy=True: flag(obs, greedy),
    lambda obs, epsilon=0.1, epsilon_start=1.0: flag(obs, epsilon_start),
    lambda obs, epsilon_start=1.0: flag(obs, epsilon_start),
    lambda obs, *, warm_start=False: flag(obs, warm_start),
    lambda obs, *rest: [len(rest)],
    functools.partial(flag, second=1),
    hidden(lambda obs: [0]),
    hidden(lambda obs, mask=None: flag(obs, mask)),
]


@pytest.mark.parametrize("function", ASKING + NOT_ASKING)
def test_a_policy_gets_the_starts_only_if_it_asks(function):
    assert gets_starts(function) == (function in ASKING)


def test_a_builtin_without_a_signature_gets_what_it_needs():
    obs, starts = np.eye(2), np.array([True, False])
    policy = pickle.loads(pickle.dumps(as_policy(operator.methodcaller("argmax", 1))))
    assert policy(obs, starts).tolist() == [0, 1]


def test_a_hidden_functions_own_error_is_not_lost():
    with pytest.raises(TypeError) as error:
        gets_starts(hidden(lambda obs: len(3)))
    assert "has no len" in str(error.value.__context__)


def test_a_modules_own_call_counts_before_its_forward():
    class Module:
        def __call__(self, obs, episode_start=None):
            return flag(obs, episode_start)

        def forward(self, obs):
            raise AssertionError

    assert gets_starts(Module())


@pytest.mark.parametrize("wrapper", ["none", "partial", "compile", "parallel"])
def test_a_pytorch_module_is_read_by_its_forward(wrapper):
    torch = pytest.importorskip("torch")

    class Masked(torch.nn.Module):
        def forward(self, obs, mask=None):
            return [int(mask is not None)]

    class Recurrent(torch.nn.Module):
        def forward(self, obs, episode_start=None):
            return [int(episode_start is not None)]

    wrap = {
        "none": lambda module: module,
        "partial": functools.partial,
        "compile": functools.partial(torch.compile, backend="eager"),
        "parallel": torch.nn.DataParallel,
    }[wrapper]
    assert not gets_starts(wrap(Masked()))
    assert gets_starts(wrap(Recurrent()))
