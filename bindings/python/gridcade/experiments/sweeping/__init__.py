"""Plans a grid of runs, and trains them on local processes or on Ray."""
