"""Snakewithus as arrays, for `gamed.encoding`. All the snake games have the same planes."""

from gamed.games.snakes.planes import all_moves, planes, shape

__all__ = ["all_moves", "planes", "shape"]
