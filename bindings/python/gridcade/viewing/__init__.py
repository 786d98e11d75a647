"""Watching, recording and playing episodes."""
