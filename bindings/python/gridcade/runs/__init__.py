"""One training run of any algorithm: its plan, its folder, its log and its scores."""
