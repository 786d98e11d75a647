"""A GPU plays the golden trajectories. tests/goldens.cc describes their files."""

import struct
from pathlib import Path

import numpy as np
import pytest

import gridcade

GOLDENS = sorted((Path(__file__).parents[1] / "fixtures/golden").glob("*.txt"))


def continued(digest, data):
    for byte in data:
        digest = (digest ^ byte) * 0x100000001B3 % 2**64
    return digest


def mixed(value):
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    value = (value ^ value >> 27) * 0x94D049BB133111EB % 2**64
    return value ^ value >> 31


def episodes_in(path):
    for episode in path.read_text().split("\nlevels ")[0].split("episode")[1:]:
        settings, words = episode.split("\n", 1)
        yield dict(setting.split("=") for setting in settings.split()), words.split()


@pytest.mark.parametrize("path", GOLDENS, ids=lambda path: path.stem)
def test_packed_has_the_golden_hashes_and_planes_and_sparse_equal_the_cpus(gpu, path):
    game = path.stem.removesuffix("-levels")
    episodes = list(episodes_in(path))
    assert len(episodes) == 2
    for options, words in episodes:
        packed = gridcade.make_vec(game, obs="packed", device=gpu, **options)
        pairs = [
            [gridcade.make_vec(game, obs=obs, device=where, **options) for where in (gpu, None)]
            for obs in ("planes", "sparse")
        ]
        for envs in (packed, *pairs[0], *pairs[1]):
            envs.reset(seed=[0])

        def hashed(digest, obs, info):
            numbers = struct.pack("<3q", *(info[key].item() for key in ("score", "lives", "stage")))
            return continued(digest, obs.cpu().numpy().tobytes() + numbers)

        digest = hashed(0xCBF29CE484222325, packed.observe(), packed.current_info())
        for step, word in enumerate(words):
            action = [ord(word[0]) - ord("a")]
            obs, *_, info = packed.step(action)
            digest = hashed(digest, obs, info)
            assert f"{mixed(digest) & 0xFFF:03x}" == word[1:], f"step {step + 1}"
            for on_gpu, on_cpu in pairs:
                assert np.array_equal(on_gpu.step(action)[0].cpu(), on_cpu.step(action)[0])
