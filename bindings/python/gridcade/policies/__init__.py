"""Reads, writes and plays stored policies. It knows nothing of runs or of evaluation."""
