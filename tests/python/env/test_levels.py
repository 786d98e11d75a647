import pickle

import numpy as np
import pytest

import gridcade

SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "blank lines": lambda text: f"\n \n{text}\n\n",
    "full-width spaces": lambda text: text.replace(" ", "\u3000"),
    "comments": lambda text: f"# my level\n{text}// the end\n",
    "no final newline": str.rstrip,
    "heavy strokes": lambda text: text.translate(str.maketrans("│─┌┐└┘├┤┬┴┼", "┃━┏┓┗┛┣┫┳┻╋")),
    "rounded corners": lambda text: text.translate(str.maketrans("┌┐└┘", "╭╮╰╯")),
}


@pytest.fixture(params=["breakout", "crush_roller", "pacman"])
def game(request):
    return request.param


def first_state(game, **options):
    env = gridcade.make(game, **options)
    env.reset(seed=0)
    return env.get_state()


def test_episodes_draw_their_levels_from_the_range(game):
    envs = gridcade.make_vec(game, 200, levels=range(10, 20, 3))
    obs, info = envs.reset(seed=0)
    assert set(info["level_id"]) == {10, 13, 16, 19}
    assert obs.shape[1:] == gridcade.make(game).observation_space.shape


def test_a_reset_picks_a_level_for_each_slot(game):
    envs = gridcade.make_vec(game, 3, levels=range(5 * 10**9))
    obs, info = envs.reset(seed=[1, 1, 1], options={"level_id": [4 * 10**9, 7, 7]})
    assert info["level_id"].tolist() == [4 * 10**9, 7, 7]
    single, _ = gridcade.make(game, levels=range(8)).reset(seed=1, options={"level_id": 7})
    assert [np.array_equal(one, single) for one in obs] == [False, True, True]
    with pytest.raises(ValueError, match=r"level_id\[1\] is -2"):
        envs.reset(options={"level_id": [0, -2, 0]})


def test_a_printed_level_is_that_level(game, cli, tmp_path):
    path = tmp_path / "mon niveau é, 1.txt"
    path.write_text(cli("level", game, 42), encoding="utf-8")
    verdict, as_read = cli("level", game, path).split("\n", 1)
    assert "is a good" in verdict
    assert as_read == path.read_text("utf-8")
    assert game in cli("eval", game, "--episodes", 1, "--set", f"layout={path}", "--csv")
    from_file, _ = gridcade.make(game, layout=path).reset(seed=0)
    assert np.array_equal(from_file, gridcade.make(game, levels=range(42, 43)).reset(seed=0)[0])


@pytest.mark.parametrize("how", SAVED_AS)
def test_a_file_gives_the_same_level_however_it_was_saved(game, how, cli, tmp_path):
    (tmp_path / "level.txt").write_bytes(SAVED_AS[how](cli("level", game)).encode())
    assert first_state(game, layout=tmp_path / "level.txt") == first_state(game)


def test_a_file_that_is_not_utf8_or_is_huge_is_refused(game, cli, tmp_path):
    path = tmp_path / "level.txt"
    path.write_bytes(cli("level", game).encode("utf-16"))
    assert "UTF-8" in cli("level", game, path, status=1)
    with path.open("wb") as file:
        file.truncate(2**33)
    assert "too large" in cli("level", game, path, status=1)


def test_a_wrong_file_gets_its_name_line_and_column(tmp_path):
    (tmp_path / "bad.txt").write_text("// mine\n┌─┐\n│ ├\n└─┘\n", encoding="utf-8")
    with pytest.raises(ValueError, match=r"bad.txt: line 3, column 3: "):
        gridcade.make("pacman", layout=tmp_path / "bad.txt")


def test_snapshots_pickles_and_replays_outlive_the_file(game, cli, tmp_path):
    path = tmp_path / "level.txt"
    path.write_text(cli("level", game, 3), encoding="utf-8")
    env = gridcade.make(game, layout=path)
    obs, _ = env.reset(seed=0)
    pickled = pickle.dumps(env)
    replay = gridcade.record(game, "expert", tmp_path / "a.replay", steps=50, layout=path)
    path.unlink()
    assert np.array_equal(gridcade.make(game).set_state(env.get_state()), obs)
    assert np.array_equal(pickle.loads(pickled).reset(seed=0)[0], obs)
    assert gridcade.Replay.load(tmp_path / "a.replay") == replay


def test_a_bare_maze_of_any_outline_is_played_inside_its_walls():
    text = "#####\n#   #\n# # #########\n#           #\n#############\n"
    env = gridcade.make("pacman", layout_text=text)
    dots = env.reset(seed=0)[0][env.channels.index("dots")]
    assert dots[3].any()
    assert not dots[:2, 5:].any()


def test_a_block_of_hash_comments_changes_nothing(game, cli):
    block = "#\n## My level\n#\n# Try #2, by me\n#\n\n"
    assert first_state(game, layout_text=block + cli("level", game)) == first_state(game)


@pytest.mark.parametrize(
    ("game", "text", "message"),
    [
        ("breakout", "# my wall\n#\n####\n", "line 2, column 1: a lone '#'"),
        ("pacman", "#####\n#P.G#\n\n#...#\n#####\n", "line 3, column 1: a blank line"),
        ("pacman", "┌───┐\n│P.G│\n└───┘\n", "strokes are corridors"),
    ],
)
def test_a_file_that_could_mean_two_things_is_refused(game, text, message):
    with pytest.raises(ValueError, match=message):
        gridcade.make(game, layout_text=text)


MAZE = "%%%%%%%%%%\n%o...F..o%\n%.%%--%%.%\n%.%G  G%.%\n%.%%%%%%.%\n%...P....%\n%%%%%%%%%%\n"
ROADS = """F──┬──┬──┬──F
│  │  │  │  │
├──┼──┤  │  │
│  │  ├──┼──┤
│  │  │  │  │
└──┴──P──┴──┘
bridge 0,2 6,2 9,0 9,5
"""


@pytest.mark.parametrize(
    ("game", "usual", "other"),
    [
        ("pacman", MAZE, MAZE.replace("o", "O")),
        ("pacman", MAZE, MAZE.swapcase()),
        ("pacman", MAZE, MAZE.replace("%", "x").lower()),
        ("pacman", MAZE + "empty 2,1", MAZE + "Empty 2,1"),
        ("pacman", MAZE, "Ghost House\n" + MAZE),
        ("pacman", "o─┬─o\n└─P─┘", "O─┬─O\n└─p─┘"),
        ("crush_roller", ROADS, ROADS.swapcase()),
        ("breakout", "#.#\n.#.", "xox\noxo"),
    ],
)
def test_letters_may_be_in_either_case(game, usual, other):
    read = gridcade.make(game, layout_text=other).options["layout_text"]
    assert read == gridcade.make(game, layout_text=usual).options["layout_text"]


def test_both_cases_of_a_letter_could_mean_two_things():
    with pytest.raises(ValueError, match="line 2, column 2: 'O' and 'o' can't be mixed"):
        gridcade.make("pacman", layout_text=MAZE.replace("o", "O", 1))
