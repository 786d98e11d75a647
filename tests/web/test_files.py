"""Good and bad files, dropped on the page."""

import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

import gridcade

STORED = Path(__file__).parents[1] / "fixtures" / "stored"
CHECKPOINT = STORED / "0.2.0" / "run" / "checkpoint.safetensors"
REPLAY = (STORED / "0.2.0" / "pacman-v0.replay").read_bytes()
LEVEL = "#######\n#o.G.o#\n#.###.#\n#..P..#\n#######\n"


def test_every_stored_replay_opens_with_a_slider_over_its_steps(user):
    paths = sorted(STORED.rglob("*.replay"))
    assert paths
    user.open(mode="play")
    for path in paths:
        native = gridcade.Replay.load(path)
        user.drop(path)
        expect(user("file-name")).to_have_text(path.name)
        expect(user("step-count")).to_have_text("0")
        user("slider").press("End")
        assert user.number("step-count") == len(native.actions)
        assert user.number("score") == native.score


def test_the_button_opens_a_replay_as_windows_saves_it(user, tmp_path):
    path = tmp_path / "mój zapis.REPLAY"
    path.write_bytes(b"\xef\xbb\xbf" + REPLAY.replace(b"\n", b"\r\n"))
    user.open(mode="play", game="shooter")
    with user.page.expect_file_chooser() as chooser:
        user("open").press("Enter")
    chooser.value.set_files(path)
    expect(user("file-name")).to_have_text(path.name)
    expect(user("game-title")).to_have_text("Pac-Man")


@pytest.mark.parametrize("is_folder", [False, True])
def test_a_saved_network_plays_as_it_does_natively(user, cli, is_folder, tmp_path):
    (folder := tmp_path / "run").mkdir()
    file = folder / "final-network.safetensors"
    file.write_bytes((STORED / "0.4.0" / "network.safetensors").read_bytes())
    cli("record", "--agent", file, "--seed", 4, "-o", tmp_path / "native.replay")
    user.open(game="twinbee", agent="expert", seed=4)
    user.drop(folder if is_folder else file)
    expect(user("game-title")).to_contain_text("Breakout")
    user.watch_to_the_end()
    assert user.download("save-replay").read_bytes() == (tmp_path / "native.replay").read_bytes()


@pytest.mark.parametrize("dropped", [CHECKPOINT, CHECKPOINT.parent], ids=["file", "folder"])
def test_a_runs_policy_plays_its_own_game(user, cli, dropped, tmp_path):
    cli("record", "--agent", CHECKPOINT, "--seed", 4, "-o", tmp_path / "native.replay")
    user.open(game="twinbee", agent="expert", seed=4)
    user.drop(dropped)
    expect(user("game-title")).to_have_text("Breakout")
    user.watch_to_the_end()
    assert user.download("save-replay").read_bytes() == (tmp_path / "native.replay").read_bytes()


def test_a_policy_brings_the_level_and_the_options_of_its_run(user, cli, tmp_path):
    run, level = tmp_path / "run", tmp_path / "level.txt"
    level.write_text(LEVEL)
    settings = [f"--set=layout={level}", "--set=lives=1", "--set=max_episode_steps=50"]
    cli("train", "pacman", *settings, "--steps=1e4", "-o", run)
    cli("record", "--agent", run, "--seed=0", "-o", tmp_path / "native.replay")
    user.open(mode="play", game="shooter")
    user.drop(run)
    expect(user("own-level")).to_be_visible()
    user.watch_to_the_end()
    assert user.download("save-replay").read_bytes() == (tmp_path / "native.replay").read_bytes()


def test_a_policy_of_several_games_stays_when_the_game_changes(user, cli, tmp_path):
    run, native = tmp_path / "run", tmp_path / "native.replay"
    cli("train", "breakout", "shooter", "--steps=1e4", "-o", run)
    cli("record", "pacman", "--agent", run, "--seed=0", "-o", native)
    user.open(mode="play", game="twinbee")
    user.drop(run)
    user.address_with(game="twinbee", file=CHECKPOINT.name)
    user("games").get_by_text("Pac-Man").click()
    user.watch_to_the_end()
    assert user.download("save-replay").read_bytes() == native.read_bytes()


def test_a_bad_policy_leaves_the_good_one_of_the_same_name(user, tmp_path):
    bad = tmp_path / CHECKPOINT.name
    bad.write_bytes(CHECKPOINT.read_bytes()[:-1])
    user.open(mode="play")
    user.drop(CHECKPOINT)
    expect(user("file-name")).to_have_text(CHECKPOINT.name)
    user.drop(bad)
    expect(user("message-text")).to_contain_text("is damaged")
    user("agent").select_option("search")
    user.address_with(agent="search", file=CHECKPOINT.name)


def test_a_level_gives_the_same_however_it_was_saved(user, tmp_path):
    (tmp_path / "a.txt").write_bytes(b"\xef\xbb\xbf" + LEVEL.replace("\n", "\r\n").encode())
    user.open(mode="play")
    user.drop(tmp_path / "a.txt")
    expect(user("level-text")).to_have_value(LEVEL)
    user.address_with(mode="draw", game="pacman", layout_text=LEVEL)


def test_a_levels_header_chooses_its_game(user, tmp_path):
    (tmp_path / "bare.txt").write_text(LEVEL)
    user.open(mode="play", game="shooter")
    user.drop(tmp_path / "bare.txt")
    expect(user("message-text")).to_contain_text("shooter has no level files; first choose one of")
    user.drop(STORED / "0.2.0" / "crush_roller-v0-level-7.txt")
    user.address_with(mode="draw", game="crush_roller")


def altered(**changes):
    return json.dumps(json.loads(REPLAY) | changes).encode()


BAD_FILES = {
    "empty.replay": b"",
    "cut.replay": REPLAY[:200],
    "richer.replay": altered(score=10**6),
    "rehashed.replay": altered(hash="0"),
    "newer.replay": altered(format_version=99),
    "markup.replay": altered(game="<img src=x><b>bold</b>"),
    "deep.replay": b"[" * 100_000,
    "long.replay": b" " * (3 << 20),
    "empty.safetensors": b"",
    "cut.safetensors": CHECKPOINT.read_bytes()[:-100],
    "old.pt": (STORED / "0.1.0" / "run" / "checkpoint.pt").read_bytes(),
    "empty.txt": b"",
    "<b>typo.txt": LEVEL.replace("P", "<").encode(),
    "wide.txt": LEVEL.encode("utf-16"),
    "long.txt": b"#" * 70_000,
    "picture.png": b"\x89PNG\r\n\x1a\n\0\0\0",
}


def test_a_bad_file_gets_the_command_lines_message_and_the_page_goes_on(
    user, cli, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    user.open(agent="expert")
    for steps, (name, content) in enumerate(BAD_FILES.items(), start=1):
        path = tmp_path / name
        path.write_bytes(content)
        as_policy = ["eval", "breakout", f"--agent=trained:policy={name}"]
        words = {".replay": ["replay", name], ".safetensors": as_policy, ".pt": as_policy}
        native = cli(*words.get(path.suffix, ["level", "pacman", name]), status=1)
        user.drop(path)
        expect(user("message-text")).to_contain_text(name)
        assert native.endswith(f": {user('message-text').text_content()}\n")
        user.press("Escape", "n")
        assert user.number("step-count") == steps


def test_what_is_not_one_file_of_a_fair_size_is_refused(user, tmp_path):
    huge = tmp_path / "huge.safetensors"
    with huge.open("wb") as file:
        file.truncate(5 << 30)
    user.open(mode="play")
    for paths, message in [
        ([huge], "huge.safetensors is too large; this page's limit is 128 MiB"),
        ([CHECKPOINT, huge], "drop one file at a time, not 2"),
        ([tmp_path], f"the folder {tmp_path.name} has no checkpoint.safetensors"),
    ]:
        user.drop(*paths)
        expect(user("message-text")).to_have_text(message)


def test_a_files_name_stays_text(user, tmp_path):
    path = shutil.copy(STORED / "0.2.0" / "pacman-v0.replay", tmp_path / "<img src=x>&amp;.replay")
    user.open(mode="play")
    user.drop(path)
    expect(user("file-name")).to_have_text(path.name)
