"""obs="objects", against the planes."""

import pickle

import numpy as np
import pytest

import gridcade

KIND, X, Y, DX, DY, STATE, FINE_X, FINE_Y = range(8)
GHOSTS = "chaser ambusher flanker shy"
# Kinds, and the planes that together hold just their cells.
SAME_CELLS = {
    "breakout": {"ball": "ball"},
    "crush_roller": {
        "player": "player player_under",
        "roller": "roller rolling",
        "fish": "fish fish_under",
        "intruder": "intruder intruder_under",
        "fresh tracks": "fresh tracks unpainted_under",
    },
    "pacman": {
        "player": "player",
        GHOSTS: "ghosts frightened harmless",
        "fruit": "fruit",
        "energizer": "energizers",
        "dot energizer": "dots",
    },
    "shooter": {
        "ship": "ship",
        "shot": "shots",
        "bullet": "bullets",
        "enemy": "enemies_left enemies_right",
    },
    "twinbee": {
        "ship": "ship",
        "option": "options",
        "shot": "shots",
        "enemy": "enemies",
        "bullet": "bullets",
        "turret": "turrets",
        "bomb": "bomb",
        "bell": "yellow_bells white_bells green_bells red_bells",
    },
}


def play(game, agent, steps, **options):
    """Yields an environment, its table and its planes."""
    envs, seen = (gridcade.make_vec(game, 4, obs=obs, **options) for obs in ("objects", "planes"))
    player = gridcade.Agent(agent, envs, seed=0)
    yield envs, envs.reset(seed=0)[0], seen.reset(seed=0)[0]
    for _ in range(steps):
        actions = player.act()
        yield envs, envs.step(actions)[0], seen.step(actions)[0]


def cells_of(envs, table, kinds, like, reach=0):
    cells = np.zeros_like(like[:, 0], bool)
    slots, rows = np.isin(table[..., KIND], [envs.object_kinds.index(k) for k in kinds]).nonzero()
    things = table[slots, rows]
    for aside in range(-reach, reach + 1):
        cells[slots, things[:, Y], things[:, X] + aside] = True
    return cells


@pytest.mark.parametrize("agent", ["random", "expert"])
def test_the_table_and_the_planes_hold_the_same_cells(game, agent):
    seen = set()
    for envs, table, planes in play(game, agent, 600, levels=range(50), start_stage=[1, 4]):

        def union(names, envs=envs, planes=planes):
            return planes[:, [envs.channels.index(name) for name in names.split()]].any(1)

        seen |= set(np.unique(table[..., KIND]))
        assert not table[table[..., KIND] == 0].any()
        for kinds, names in SAME_CELLS[game].items():
            assert np.array_equal(cells_of(envs, table, kinds.split(), planes), union(names)), kinds
        if game == "breakout":
            bricks = cells_of(envs, table, ["brick"], planes)
            assert np.array_equal(bricks[:, 1:, 1:-1], union("tiles")[:, 1:, 1:-1])
            assert np.array_equal(cells_of(envs, table, ["paddle"], planes, 1), union("paddle"))
        if game == "twinbee":
            assert np.array_equal(cells_of(envs, table, ["cloud"], planes, 1), union("clouds"))
            assert np.array_equal(
                cells_of(envs, table, ["boss"], planes, 2).any(1), union("boss").any(1)
            )
    assert agent == "random" or len(seen) == len(envs.object_kinds)


@pytest.mark.parametrize(
    ("game", "kinds"),
    [("shooter", "shot bullet enemy"), ("twinbee", "shot bullet enemy bell cloud turret")],
)
def test_a_thing_that_arrives_where_its_motion_leads_has_kept_its_row(game, kinds):
    def places(table, ahead):
        fine = table[..., [X, Y]] * 32 + table[..., [FINE_X, FINE_Y]] + ahead * table[..., [DX, DY]]
        return (table[..., KIND].astype(int) * 4096 + fine[..., 0]) * 4096 + fine[..., 1]

    before, kept, moved = None, 0, 0
    for envs, table, _ in play(game, "expert", 900, start_stage=6, lives=9):
        if before is not None:
            followed = np.isin(
                before[..., KIND], [envs.object_kinds.index(k) for k in kinds.split()]
            )
            expected, now = places(before, 1), places(table, 0)
            for slot in range(envs.num_envs):
                rows = followed[slot] & (expected[slot] != now[slot])
                # Another thing that was due at the same place, or is new there, is not this one.
                others = now[slot][(now[slot] != expected[slot]) & (before[slot, :, KIND] > 0)]
                moved += np.isin(expected[slot][rows], others).sum()
            kept += (followed & (expected == now)).sum()
        before = table
    assert kept > 30_000
    assert moved <= kept / 10_000


def test_snapshots_pickles_and_clones_keep_the_rows(game):
    *_, (envs, table, _) = play(game, "expert", 300, start_stage=5)
    assert np.array_equal(pickle.loads(pickle.dumps(envs)).observe(), table)
    envs.copy_state(0, 1, seeds=None)
    assert np.array_equal(envs.observe()[1], table[0])
    plain, again = gridcade.make(game), gridcade.make(game, obs="objects")
    plain.set_state(envs.get_state(0)[0])
    afresh = again.set_state(plain.get_state())
    assert afresh in again.observation_space
    assert sorted(afresh.tolist()) == sorted(table[0].tolist())


def test_with_no_row_free_the_farthest_enemies_are_left_out_and_no_bullet():
    def distances(cells, ship):
        return np.abs(np.argwhere(cells) - ship[[Y, X]]).max(1)

    full = 0
    for envs, table, planes in play("shooter", "expert", 150, start_stage=99, shields=9):
        listed, enemies = cells_of(envs, table, ["enemy"], planes), planes[:, 1:3].any(1)
        assert not (listed & ~enemies).any()
        assert np.array_equal(cells_of(envs, table, ["bullet"], planes), planes[:, 5])
        for slot in (enemies & ~listed).any((1, 2)).nonzero()[0]:
            full += 1
            assert (table[slot, :, KIND] == envs.object_kinds.index("enemy")).sum() == 211
            ship, missing = table[slot, 0], enemies[slot] & ~listed[slot]
            assert distances(listed[slot], ship).max() <= distances(missing, ship).min()
        assert np.array_equal(envs.set_state(envs.get_state()), table)
    assert full > 100


def test_each_ghost_has_its_own_kind_and_its_mode():
    env = gridcade.make("pacman", obs="objects", ghosts=3)
    table, _ = env.reset(seed=0)
    assert [env.object_kinds[k] for k in table[:5, KIND]] == ["player", *GHOSTS.split()[:3], "none"]
    assert dict(zip(env.object_columns, table[0].tolist(), strict=True)) == {
        "kind": 1,
        "x": 10,
        "y": 18,
        "dx": -32,
        "dy": 0,
        "state": 2 + 8,
        "fine_x": 16,
        "fine_y": 16,
    }
    assert table[1:4, STATE].tolist() == [3, 3, 3]
