"""Positions on a board of 7 by 7, written as text."""

from gamed.games.battlesnake.grid import DIRECTIONS, battlesnake_grid
from gamed.games.battlesnake.rules import Battlesnake
from gamed.games.battlesnake.settings import BattlesnakeSettings

MOVES = {direction[0]: direction for direction in DIRECTIONS}
GRID = battlesnake_grid(7, 7)


def cells(text):
    return [GRID.cell_from_api(*map(int, at.split(","))) for at in text.split()]


def position(*bodies, food="", health=(), chance=lambda n: n - 1, **settings):
    """Bodies are written head first, as "x,y x,y". By default no food appears."""
    settings = BattlesnakeSettings(**{"width": 7, "height": 7, "minimum_food": 0} | settings)
    rules = Battlesnake(settings, map(cells, bodies), cells(food), chance)
    for snake, left in zip(rules.snakes, health, strict=False):
        snake.health = left
    return rules


def play(rules, *turns):
    """A turn has a letter for each seat, or a dash for no move."""
    for turn in turns:
        rules.play({seat: MOVES.get(turn[seat]) for seat in rules.living})
    return [snake.cause or " ".join(map(GRID.format_cell, snake.body)) for snake in rules.snakes]
