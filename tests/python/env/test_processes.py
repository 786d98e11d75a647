"""Forks, threads, signals and exits."""

import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import gridcade

WORKERS = """
import multiprocessing, sys
import gymnasium as gym, numpy as np, gridcade

def play(envs):
    for _ in range(20):
        envs.step(np.ones(envs.num_envs, int))
    return envs.get_state()

def child(envs, results):
    results.put(play(envs))

if __name__ == "__main__":
    method = sys.argv[1]
    context = multiprocessing.get_context(method)
    envs = gridcade.make_vec("pacman", 64, num_threads=3)
    envs.reset(seed=0)
    play(envs)  # The threads have started.
    results = context.Queue()
    process = context.Process(target=child, args=(envs, results))
    process.start()
    assert results.get(timeout=60) == play(envs)
    process.join()
    assert process.exitcode == 0

    theirs = gym.make_vec("Gridcade/Shooter-v0", 2, "async", vector_kwargs={"context": method})
    ours = gridcade.make_vec("shooter", 2)
    theirs.reset(seed=[1, 2])
    ours.reset(seed=[1, 2])
    print(all(np.array_equal(theirs.step([9, 3])[0], ours.step([9, 3])[0]) for _ in range(100)))
    theirs.close()
"""


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_worker_processes_go_on_with_a_batch_and_run_async_vector_env(method, tmp_path):
    (tmp_path / "workers.py").write_text(WORKERS)
    command = [sys.executable, tmp_path / "workers.py", method]
    assert subprocess.check_output(command, text=True, timeout=120) == "True\n"


def test_two_threads_get_an_error_or_a_turn_each():
    envs, alone = (gridcade.make_vec("pacman", 2048, obs="packed") for _ in range(2))
    actions = np.ones(2048, int)
    outcomes = []

    def hammer():
        for _ in range(100):
            try:
                envs.step(actions)
                outcomes.append("stepped")
            except RuntimeError as error:
                outcomes.append(str(error))

    envs.reset(seed=0)
    threads = [threading.Thread(target=hammer) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    # The error can only arise because a step lets go of the GIL.
    assert set(outcomes) == {"stepped", "another thread is using this environment"}
    alone.reset(seed=0)
    for _ in range(outcomes.count("stepped")):
        alone.step(actions)
    assert envs.get_state() == alone.get_state()


@pytest.mark.parametrize(
    "call",
    [
        "gridcade.evaluate('pacman', 'expert', 1_000_000)",
        "gridcade.Agent('planner', envs, budget=1_000_000).act()",
    ],
)
def test_ctrl_c_interrupts_a_long_native_call(call):
    source = f"""
import signal, gridcade
signal.signal(signal.SIGINT, signal.default_int_handler)
envs = gridcade.make_vec("pacman", 8192, obs="packed")
envs.reset(seed=0)
try:
    print("ready", flush=True)
    {call}
except KeyboardInterrupt:
    print(len(envs.step([0] * 8192)))
"""
    with subprocess.Popen([sys.executable, "-c", source], stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            time.sleep(0.3)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=30)[0] == b"5\n"
        finally:
            process.kill()


def test_python_exits_cleanly_with_batches_open_and_in_use(python):
    source = """
import threading, time, gridcade
def batch():
    envs = gridcade.make_vec("breakout", 512, num_threads=2)
    return envs, envs.reset(seed=0)[0]
def step_for_ever(envs=batch()[0]):
    while True:
        envs.step([0] * 512)
kept = batch()
threading.Thread(target=step_for_ever, daemon=True).start()
threading.Thread(target=gridcade.evaluate, args=("pacman", "expert", 10**6), daemon=True).start()
time.sleep(0.2)
print("done")
"""
    assert python(source) == "done"


def test_a_full_disk_is_an_error(command):
    with open("/dev/full", "w") as full:
        done = subprocess.run([*command, "list"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert "can't write the output: No space left" in done.stderr


def test_a_closed_pipe_ends_the_command_quietly(command):
    words = [*command, "eval", "breakout", "--episodes", "20000", "--csv"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
        assert process.wait() == -signal.SIGPIPE


@pytest.mark.parametrize("name", ["a.gif", "a.mp4", "a.png", "a.replay"])
def test_a_write_that_fails_midway_keeps_the_old_file(name, tmp_path, python):
    source = """
import resource, sys
from gridcade.cli import main
resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))
print(main(["record", "pacman", "--steps", "30", "-o", sys.argv[1]]))
"""
    (tmp_path / name).write_text("old")
    assert python(source, tmp_path / name) == "1"
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [(name, "old")]
