"""Draws a replay as frames, with panels beside the game, and encodes them."""
