from pathlib import Path

RAIN = Path(__file__).parents[2] / "examples/game"


def test_a_loaded_game_steps_under_jit_as_it_does_natively(python, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    source = """
import sys, gymnax, jax, gridcade, gridcade.jax
native = gridcade.make(gridcade.load_game(sys.argv[1]), channels_last=True)
env, params = gymnax.make("Gridcade/Rain-v0")
obs, state = env.reset(jax.random.key(0), params)
for step in range(5):
    obs, state, *_ = jax.jit(env.step)(jax.random.key(step), state, 1, params)
print((native.set_state(env.to_snapshot(state)) == obs).all(), obs[-1, :, 0].argmax())
"""
    assert python(source, RAIN) == "True 0"
