"""Helpers that know nothing of games: optional imports, safe writes and CSV files."""
