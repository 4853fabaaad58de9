"""Positions as arrays, and moves as numbers: the encoding that `gamed.envs` trains a policy on.

It needs numpy and not PettingZoo, so a bot can use it to play what it has learnt. Each game's part
is the module `encoding` in its folder. docs/learning.md is the manual.
"""

from collections.abc import Callable, Hashable
from functools import cache, lru_cache
from importlib import import_module
from operator import index
from types import ModuleType
from typing import Any, NamedTuple, SupportsIndex, TypedDict

import numpy as np
from numpy.typing import NDArray

from gamed import games
from gamed.core.position import Position
from gamed.core.rules import Move


class Observation(TypedDict):
    """What one seat sees."""

    observation: NDArray[np.float32]
    """Indexed by row from the top, by column and by plane. Each value is from -1 to 1."""
    action_mask: NDArray[np.int8]
    """For each action, 1 if it is legal and 0 if not."""


class _Encoding(NamedTuple):
    planes: Callable[[Any, int], NDArray[np.float32]]
    moves: list[Move]
    """The move of each action."""
    actions: dict[Move, int]


def observe(position: Position, seat: int) -> Observation:
    if not 0 <= seat < len(position.names):
        raise ValueError(f"the seats are from 0 to {len(position.names) - 1}, and not {seat}")
    encoding = _encoding_of(position)
    mask = bytearray(len(encoding.moves))
    for action in map(encoding.actions.__getitem__, position.legal_moves(seat)):
        mask[action] = 1
    planes = encoding.planes(position.rules, seat)
    return {"observation": planes, "action_mask": np.frombuffer(mask, np.int8)}


def move_of(position: Position, action: SupportsIndex) -> Move:
    """The move that an action stands for, whether or not it is legal now."""
    moves = _encoding_of(position).moves
    if not 0 <= index(action) < len(moves):
        raise ValueError(f"an action is from 0 to {len(moves) - 1}, and not {action}")
    return moves[action]


def action_of(position: Position, move: Move) -> int:
    """The action that stands for a move, as for learning from stored matches."""
    actions = _encoding_of(position).actions
    if move not in actions:
        raise ValueError(f"{move!r} is not a move of this game, as legal_moves writes them")
    return actions[move]


@cache
def _module_of(game: str) -> ModuleType:
    if game not in games.folders_with("encoding.py"):
        raise ValueError(f"{game} has no encoding as arrays")
    return import_module(f"gamed.games.{game}.encoding")


def _encoding_of(position: Position) -> _Encoding:
    module = _module_of(position.game)
    return _encoding_for(module, module.shape(position.rules))


@lru_cache(maxsize=16)
def _encoding_for(module: ModuleType, shape: Hashable) -> _Encoding:
    """`shape` is all that a game's list of moves depends on, such as the size of its board."""
    moves = module.all_moves(shape)
    return _Encoding(module.planes, moves, {move: action for action, move in enumerate(moves)})
