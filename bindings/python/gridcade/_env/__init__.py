"""The parts of `Env` and `VectorEnv`: their options, seeds, bots, keys and window."""
