"""Compiling, the cache, and what a user is told when something is wrong."""

import json
import multiprocessing
import os
import pickle
import subprocess
import sys

import pytest

import gridcade
from gridcade.catalogue import compiling, loading
from gridcade.train import train

AS_SNOW = ("rain", "snow"), ("Rain", "Snow")


def test_the_cache_goes_by_content_and_not_by_place(copy_of_rain, run):
    folder = copy_of_rain()
    (folder / "notes.txt").write_text("No compiler reads this.")
    done = run("list", "rain", GRIDCADE_LOAD=folder)
    assert "basket_width" in done.stdout
    assert done.stderr == ""
    assert gridcade.load_game(folder) == "rain"
    assert gridcade.games().count("rain") == 1


@pytest.mark.parametrize("change", ["content", "compiler", "version", "headers"])
def test_any_change_compiles_it_again(change, copy_of_rain, monkeypatch, tmp_path):
    folder = copy_of_rain()
    monkeypatch.setattr(compiling, "_run", lambda *_: 1 / 0)
    compiling.compiled(folder)
    if change == "content":
        (folder / "more.h").write_text("")
    elif change == "compiler":
        monkeypatch.setenv("CXX", "c++ -g")
    elif change == "version":
        monkeypatch.setattr(gridcade._native, "VERSION", "9.0.0")
    else:
        headers = compiling._files_in(compiling._HEADERS)
        headers["envs/core/slot.h"] += b"\n"
        compiling._write(headers, tmp_path / "include")
        monkeypatch.setattr(compiling, "_HEADERS", tmp_path / "include")
    with pytest.raises(ZeroDivisionError):
        compiling.compiled(folder)


def test_two_processes_may_compile_a_game_with_levels_and_sources_at_once(copy_of_rain, cache):
    folder = copy_of_rain(
        *AS_SNOW,
        ('game.h"\n', 'game.h"\n#include "envs/snow/built_in_level.h"\n'),
        (
            "  static void Reset(const Config& config, State& state) {",
            """  struct Level { int x = 0; };
  static std::string_view BuiltInLevel() { return kBuiltInLevel; }
  static Level ParseLevel(std::string_view text);
  static std::string FormatLevel(const Level& level) { return std::to_string(level.x); }
  static Level GenerateLevel(uint64_t number) { return {static_cast<int>(number % 6)}; }
  static void Reset(const Config& config, const Level& level, State& state) {""",
        ),
        ("(kWidth - config.basket_width) / 2", "level.x"),
    )
    (folder / "level.txt").write_text("// A comment.\n5\n")
    (folder / "level.cc").write_text("""
#include "envs/core/level_text.h"
#include "game.h"
gridcade::snow::Game::Level gridcade::snow::Game::ParseLevel(std::string_view text) {
  return {static_cast<int>(ReadLevelRows(text, "snow")[0].cells[0] - U'0')};
}""")
    source = """
import gridcade
for options in ({}, {"layout_text": "2"}, {"levels": [9]}):
    print(gridcade.make("snow", **options).reset(seed=0)[0][0, -1].argmax())
"""
    env = os.environ | {"GRIDCADE_LOAD": str(folder)}
    both = [
        subprocess.Popen([sys.executable, "-c", source], env=env, stdout=subprocess.PIPE)
        for _ in range(2)
    ]
    assert [process.communicate()[0].split() for process in both] == [[b"5", b"2", b"3"]] * 2
    games = {entry.name.partition("-")[0] for entry in cache.iterdir()}
    assert games == {"rain", "ladder", "odd_one", "snow"}


def test_a_compilers_error_has_the_users_file_and_line(copy_of_rain, run):
    folder = copy_of_rain(("return kCoinPoints;", "return kCoinPoint;"))
    line = (folder / "game.h").read_text().splitlines().index("    return kCoinPoint;") + 1
    done = run("list", GRIDCADE_LOAD=folder)
    assert done.returncode == 1
    assert f"{folder / 'game.h'}:{line}:" in done.stderr
    assert "Traceback" not in done.stderr


def test_what_is_missing_is_named(copy_of_rain, monkeypatch, tmp_path):
    with pytest.raises(FileNotFoundError, match=f"there is no game.h in {tmp_path}"):
        gridcade.load_game(tmp_path)
    with pytest.raises(ValueError, match="namespace gridcade::NAME"):
        gridcade.load_game(copy_of_rain(("gridcade::rain", "rain")))
    monkeypatch.setenv("CXX", "no-such-compiler")
    with pytest.raises(FileNotFoundError, match="`no-such-compiler` does not run"):
        gridcade.load_game(copy_of_rain())
    monkeypatch.setattr(compiling, "_HEADERS", tmp_path / "none")
    with pytest.raises(FileNotFoundError, match="headers are not in"):
        gridcade.load_game(copy_of_rain())


def test_a_name_or_title_that_is_taken_is_refused(copy_of_rain):
    games = gridcade.games()
    with pytest.raises(ValueError, match="rain is already loaded.*restart Python"):
        gridcade.load_game(copy_of_rain(("kCoinPoints = 10", "kCoinPoints = 1")))
    with pytest.raises(ValueError, match="there already is a game called PacMan"):
        gridcade.load_game(copy_of_rain(("rain", "snow"), ('"Rain"', '"PacMan"')))
    assert gridcade.games() == games


def test_workers_get_the_files_as_they_were_loaded(cache):
    folders = loading.environment_for_workers()["GRIDCADE_LOAD"].split(os.pathsep)
    assert len(folders) >= 2
    assert all(folder.startswith(str(cache)) for folder in folders)


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_the_children_of_multiprocessing_have_a_loaded_game(method):
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply(gridcade.make, ["rain"]).game == "rain"


def test_runs_from_before_an_edit_are_not_skipped_pooled_or_resumed(copy_of_rain, run, tmp_path):
    words = ["rain", "--steps", 1, "--set", "max_episode_steps=5", "-o"]
    for edits in ([], [("kCoinPoints = 10", "kCoinPoints = 1")]):
        folder = copy_of_rain(*edits)
        done = run("sweep", "--seeds", 1, "--json", *words, "runs", GRIDCADE_LOAD=folder)
        (outcome,) = json.loads(done.stdout)["runs"]
        assert outcome["status"] == "trained"
    made = gridcade.experiments.report(tmp_path / "runs")
    assert len(made.settings) == 2
    assert "the rules differ" in str(made)
    with pytest.raises(ValueError, match="the files of rain have changed"):
        train("rain", tmp_path / outcome["folder"], steps=10**5, resume=True)


def test_an_edit_is_named_as_the_cause_by_a_checkpoint_and_a_replay(copy_of_rain, run, tmp_path):
    assert gridcade.record("rain", "planner", tmp_path / "a.replay", steps=200).score > 0
    train("rain", tmp_path / "run", steps=1)
    assert len(gridcade.evaluate("rain", tmp_path / "run", 1).scores) == 1
    edited = copy_of_rain(("kCoinPoints = 10", "kCoinPoints = 1"))
    refusal = run("eval", "--agent", "run", GRIDCADE_LOAD=edited).stderr
    assert "the files of rain have changed since the checkpoint was trained" in refusal
    refusal = run("replay", "a.replay", GRIDCADE_LOAD=edited).stderr
    assert "a.replay: the rules of rain have changed since it was saved" in refusal


def test_the_installed_headers_need_no_other_library(tmp_path):
    headers = "".join(f'#include "{name}"\n' for name in compiling._files_in(compiling._HEADERS))
    assert "experts/shmup.h" in headers
    (unit := tmp_path / "all.cc").write_text(headers)
    compiler, _ = compiling._compiler()
    words = [*compiler, "-std=c++20", "-fsyntax-only", "-I", compiling._HEADERS, unit]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_file_never_loads_its_game_but_says_how(run, python, tmp_path):
    gridcade.record("rain", "random", tmp_path / "a.replay")
    train("rain", tmp_path / "run", steps=1)
    for words in (
        ["replay", "a.replay"],
        ["eval", "--agent", "run"],
        ["eval", "pacman", "--agent", "trained:policy=run"],
    ):
        assert "GRIDCADE_LOAD=FOLDER" in run(*words).stderr
    source = """
import pickle, sys
try:
    pickle.loads(bytes.fromhex(sys.argv[1]))
except ValueError as error:
    print(error)
"""
    assert "gridcade.load_game(FOLDER)" in python(source, pickle.dumps(gridcade.make("rain")).hex())


def faults_of(done):
    assert done.returncode == 1
    return [check["fault"] for check in json.loads(done.stdout)["checks"] if check["fault"]]


def test_check_says_what_to_mend_in_play(copy_of_rain, run):
    folder = copy_of_rain(
        ('field("coins_caught", coins_caught, 0, kCoinsPerStage - 1);', ""),
        ("Fall(state.rocks,", "static int calls = 0; if (++calls % 7) Fall(state.rocks,"),
        ("return kCoinPoints;", "return state.status.score > 0 ? -kCoinPoints : kCoinPoints;"),
        ('field("status", status);', 'field("lives", status.lives, 0, 9);'),
        ("out.Rows(kCoinsChannel, state.coins);", "out.Rows(kCoinsChannel, kFull);"),
        ("out.Rows(kRocksChannel, state.rocks);", "out.Rows(kRocksChannel, kFull);"),
        (
            "struct Game {",
            "constexpr Sky kFull = [] { Sky s; s.fill(1023); return s; }();\nstruct Game {",
        ),
        ("PlaneKind::kSwarm", "PlaneKind::kAnything"),
        ("PlaneKind::kMany", "PlaneKind::kAnything"),
    )
    seed, snapshot, score, sparse = faults_of(run("check", "rain", "--json", GRIDCADE_LOAD=folder))
    assert "draw only from state.rng" in seed
    assert "list every member of State in Fields" in snapshot
    assert "Step returned -10" in score
    assert "PlaneKind" in sparse


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("kWidth = 10", "kWidth = 40", "FieldOf gives 40 x 12 cells"),
        ("basket_x, 0, kWidth - 1", "basket_x, 1, kWidth - 1", "basket_x is 0, outside 1 to 9"),
        ("out.Rows(kRocksChannel,", "out.Rows(kRocksChannel + 1,", "Observe writes channel 3"),
    ],
)
def test_check_stops_at_a_fault_that_makes_play_unsafe(old, new, fault, copy_of_rain, run):
    folder = copy_of_rain((old, new), ("0, FirstBits(kWidth));", "0, 1023);"))
    (found,) = faults_of(run("check", "rain", "--json", GRIDCADE_LOAD=folder))
    assert fault in found
