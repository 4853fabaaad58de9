"""Runs local programs that gamed doesn't trust, as players.

A program takes one path. `entrants` reads it from a file, `hand_ins` unpacks it and works out its
commands, `versions` freezes its files, `build` builds them, `confined_process` runs the result
within its limits, and `launcher` makes a player of that.
"""
