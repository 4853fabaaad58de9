"""Battlesnake, API version 1, with its rulesets and maps: the successor of Snakewithus."""
