"""Windows in a process that has other windows, other libraries and signals."""

import signal
import subprocess
import sys

import pytest

IMPORTS = """
import os
os.environ.update(SDL_VIDEODRIVER="dummy", PYGAME_HIDE_SUPPORT_PROMPT="1")
import gc, signal, pygame, gridcade
"""
OPENING = f"""{IMPORTS}
def opened():
    env = gridcade.make("shooter", render_mode="human")
    env.reset(seed=0)
    return env
one, two = opened(), opened()
def post(kind, window, **more):
    pygame.event.post(pygame.Event(kind, window=window, **more))
"""


@pytest.mark.parametrize(
    "first", ["pass", "one.close(); two.close()", "pygame.quit(); one.step(0)"]
)
def test_sigterm_ends_the_process(first):
    source = f"""{OPENING}
{first}
assert "SDL_NO_SIGNAL_HANDLERS" not in os.environ
signal.raise_signal(signal.SIGTERM)
"""
    assert subprocess.run([sys.executable, "-c", source], timeout=120).returncode == -signal.SIGTERM


def test_a_window_gets_its_own_events_and_no_others(python):
    source = f"""{OPENING}
post(pygame.KEYDOWN, two._window._window, key=pygame.K_UP)
post(pygame.WINDOWCLOSE, two._window._window)
print(one._window.key_changes(), two._window.key_changes())
one.step(0)
print(one._window.closed, two._window.closed)
"""
    assert python(source) == "[] [('up', True)]\nFalse True"


def test_another_librarys_events_are_left_for_it(python):
    source = f"""{OPENING}
theirs = pygame.Window()
kinds = [pygame.KEYDOWN, pygame.WINDOWCLOSE, pygame.QUIT, pygame.USEREVENT]
for kind in kinds:
    post(kind, theirs, key=pygame.K_UP)
print(one._window.key_changes())
two.step(0)
left = [(event.type, event.window) for event in pygame.event.get() if event.type in kinds]
print(left == [(kind, theirs) for kind in kinds], one._window.closed, two._window.closed)
"""
    assert python(source) == "[]\nTrue False False"


@pytest.mark.parametrize("quit", ["pygame.quit()", "pygame.display.quit()"])
@pytest.mark.parametrize(
    "then",
    [
        "pass",
        "pygame.display.init(); theirs = pygame.Window('theirs')",
        "pygame.display.init(); theirs = pygame.Window('theirs'); pygame.event.set_blocked(None)",
    ],
)
def test_windows_outlive_another_librarys_quit(quit, then, python):
    source = f"""{OPENING}
closed, dropped, theirs = opened(), opened(), None
{quit}
{then}
closed.close()
del closed, dropped
gc.collect()
for env in (one, two, one):
    env.step(0)
    shown = env._window._window
    assert shown.title == "Gridcade: shooter"
    assert pygame.surfarray.array3d(shown.get_surface()).any()
print(theirs is None or theirs.title == "theirs")
"""
    assert python(source) == "True"


def test_gymnasiums_play_finds_the_keys(python):
    """In a process of its own, since Gymnasium's window may load OpenGL, which crashes Triton."""
    source = f"""{IMPORTS}
from gymnasium.utils.play import play
env = gridcade.make("shooter", render_mode="rgb_array")
presses = [pygame.K_UP, pygame.K_LEFT, pygame.K_SPACE]
def after_step(before, after, action, *rest):
    print(env.action_names[action])
    key = dict(key=presses.pop(0)) if presses else dict()
    pygame.event.post(pygame.event.Event(pygame.KEYDOWN if key else pygame.QUIT, key))
play(env, fps=1000, callback=after_step, seed=0)
"""
    assert python(source).split() == ["noop", "up", "up_left", "up_left_fire"]
