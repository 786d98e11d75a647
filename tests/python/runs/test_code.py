"""Runs of different code are never pooled, and no edit strands a run."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gridcade.experiments import report, sweep
from gridcade.runs.results import plan_of, read_result
from gridcade.train import train

ROOT = Path(__file__).parents[3]
SHORT = {"steps": 4, "max_episode_steps": 30}
MINE = {"learner": "python:mine.train", **SHORT}
LEARNER = """
def train(run):
    {imports}
    run.log(run.steps)
    return lambda obs: [helper.ACTION] * len(obs)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    Path("helper.py").write_text("ACTION = 0")
    yield
    for name in ("mine", "helper", "parts", "parts.deep", "parts.near"):
        sys.modules.pop(name, None)


def code_of(folder):
    return plan_of(read_result(Path(folder))).code


def rows_in(folder):
    return sorted(
        (row["score"], row["runs"]) for row in report(folder).rows if row["score"] is not None
    )


def python(*words, **how):
    return subprocess.run([sys.executable, *words], capture_output=True, text=True, **how)


@pytest.mark.parametrize(
    "source",
    [
        "import helper\n" + LEARNER.format(imports=""),
        LEARNER.format(imports="import helper"),
        LEARNER.format(imports="from parts.near import helper"),
        "helper = __import__('hel' + 'per')\n" + LEARNER.format(imports=""),
    ],
)
def test_a_runs_code_includes_the_files_that_it_imports(source):
    Path("parts").mkdir()
    Path("parts/near.py").write_text("from .deep import helper")
    Path("parts/deep.py").write_text("import helper")
    Path("mine.py").write_text(source)
    first = train("pacman", "runs/0", **MINE)
    Path("plots.py").write_text("import mine")
    train("pacman", "runs/1", seed=1, **MINE)
    Path("helper.py").write_text("ACTION = 1")
    edited = train("pacman", "runs/2", seed=2, **MINE)
    assert first["mean"] != edited["mean"]
    assert rows_in("runs") == sorted([(first["mean"], 2), (edited["mean"], 1)])


def test_a_sweep_trains_again_after_a_helper_is_edited():
    Path("mine.py").write_text(LEARNER.format(imports="import helper"))
    sweep("pacman", "runs", seeds=1, **MINE)
    Path("helper.py").write_text("ACTION = 1")
    assert [run["status"] for run in sweep("pacman", "runs", seeds=1, **MINE)] == ["trained"]
    assert [runs for _, runs in rows_in("runs")] == [1, 1]


def test_a_module_that_is_found_as_the_run_goes_is_part_of_its_code():
    Path("mine.py").write_text(LEARNER.format(imports="helper = __import__('hel' + 'per')"))
    sweep("pacman", "runs", seeds=1, **MINE)
    Path("helper.py").write_text("ACTION = 0 + 1")
    sweep("pacman", "runs", seeds=2, **MINE)
    assert [runs for _, runs in rows_in("runs")] == [1, 1]


def test_a_sweeps_waiting_runs_keep_its_code_and_find_the_files_beside_it():
    Path("cfg.json").write_text("{}")
    edits = """import helper; from pathlib import Path
    Path(__file__).with_name("cfg.json").read_text()
    Path("helper.py").write_text("ACTION = 0 + 1"), Path("mine.py").write_text("# gone")"""
    Path("mine.py").write_text(LEARNER.format(imports=edits))
    first, second = sweep("pacman", "runs", seeds=2, num_threads=64, **MINE)  # One at a time.
    assert rows_in("runs") == [(first["mean"], 2)]
    assert second["mean"] == first["mean"]


def test_a_script_is_a_runs_code_and_resumes_changed_only_if_it_says_so():
    script = """
import sys
from gridcade.experiments import Run
with Run(sys.argv[1], "pacman", steps=4, max_episode_steps=30) as run:
    import helper
    run.log(4)
    run.save("state", lambda path: path.touch())
    run.finish(lambda obs: [helper.ACTON] * len(obs))
"""
    Path("script.py").write_text(script)
    assert "AttributeError" in python("script.py", "a").stderr
    Path("script.py").write_text(script := script.replace("ACTON", "ACTION"))
    assert "the script has changed since the run in a began" in python("script.py", "a").stderr
    Path("script.py").write_text(script.replace("steps=4", "steps=4, allow_changed_code=True"))
    for name in "ab":
        python("script.py", name, check=True)
    assert re.fullmatch(rf"\w{{8}} then {code_of('b')}", code_of("a"))
    assert list(read_result(Path("b"))["helpers"]) == ["helper"]


def test_a_mistake_in_the_policy_strands_no_training(cli):
    source = """
def train(run):
    if not (run.folder / "state").exists():
        (env := run.make()).reset(seed=0)
        for _ in range(7):
            env.step(0)
        run.save("state", lambda path: path.touch())
    return lambda obs: [0] * len(ob)
"""
    Path("mine.py").write_text(source)
    words = ["train", "pacman", "--learner", "python:mine.train", "--steps", 9, "-o", "run"]
    assert "NameError" in cli(*words, "--set", "max_episode_steps=9", status=1)
    before = json.loads(Path("run/run.json").read_text())["source"]
    Path("mine.py").write_text(source.replace("len(ob)", "len(obs)"))
    assert "--allow-changed-code" in cli(*words, "--resume", status=2)
    result = json.loads(cli(*words, "--resume", "--allow-changed-code", "--json"))
    assert (result["earlier_code"], result["steps"]) == ([before], 7)
    assert result["source"] != before


def test_code_that_is_typed_at_a_prompt_trains_and_is_told_apart():
    typed = """
from gridcade.train import train
def choose(): return ACTION

def learner(run): return lambda obs: [choose()] * len(obs)

go = lambda folder: train("pacman", folder, learner=learner, steps=1, max_episode_steps=5)
ACTION = 0
go("first"), go("same")
ACTION = 1
go("constant")
def choose(): return 1

go("function")
"""
    assert "Error" not in python("-i", input=typed).stderr
    first, same, *others = map(code_of, ("first", "same", "constant", "function"))
    assert first == same
    assert len({first, *others}) == 3


def test_a_cell_that_opens_a_run_for_each_seed_has_one_code():
    cell = """
from gridcade.experiments import Run
for seed in range(2):
    with Run(str(seed), "pacman", seed=seed, steps=1, max_episode_steps=5) as run:
        policy = lambda obs: [0] * len(obs)
        run.finish(policy)
"""
    python("-c", cell, check=True)
    assert code_of("0") == code_of("1") is not None


def test_the_tutorial_can_be_pasted_at_the_prompt():
    page = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    blocks = re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)
    typed = "\n".join(
        block for block in blocks if "train(" in block or "import gridcade\n" in block
    )
    typed = typed.replace("2e6", "512, max_episode_steps=9").replace("range(3)", "range(1)")
    assert "Error" not in python("-i", input=typed + "\n").stderr
    assert read_result(Path("runs/q/0"))["steps"] == 512


@pytest.mark.parametrize("resume", ["train", "sweep"])
def test_a_run_of_a_users_learner_from_release_0_3_resumes(resume):
    stored = ROOT / "tests/fixtures/stored/0.3.0/own-learner"
    for file in stored.glob("*.txt"):
        shutil.copy(file, f"{file.stem}.py")
    shutil.copytree(stored / "runs", "runs", copy_function=shutil.copy)
    (folder,) = Path("runs").iterdir()
    (folder / "run.json").touch()
    if resume == "train":
        train("pacman", folder, resume=True, **MINE)
    else:
        sweep("pacman", "runs", seeds=1, **MINE)
    assert (folder / "state.txt").read_text() == "0 1 2 3 4"
    assert read_result(folder)["steps"] == 4
