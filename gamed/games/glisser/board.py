"""Draws a Glisser position as text, for people at a terminal."""

from collections.abc import Sequence

from gamed.games.glisser.notation import BoardObject
from gamed.games.glisser.position import GOAL, TEAMS, opposite
from gamed.games.glisser.rules import Glisser

_ARROWS = {"U": "^", "D": "v", "L": "<", "R": ">"}
_LEGEND = "A is a piece, [a] a block, vAv a goal that opens down, * where the last move began"


def draw(rules: Glisser, names: Sequence[str]) -> str:
    position = rules.position
    rows = [[" . "] * position.width for _ in range(position.height)]
    if rules.last_move:
        _, _, _, start, _ = rules.last_move
        x, y = position.point(start)
        rows[y][x] = " * "
    for item in position.layout().objects:
        rows[item.y][item.x] = _symbol(item)
    lines = ["y\\x " + " ".join(f"{x:>2} "[:3] for x in range(position.width))]
    lines += [f"{y:>3} " + " ".join(row) for y, row in enumerate(rows)]
    lines.append(_LEGEND)
    lines += [_describe_team(rules, seat, name) for seat, name in enumerate(names)]
    if turn := _describe_turn(rules):
        lines.append(turn)
    return "\n".join(line.rstrip() for line in lines)


def _symbol(item: BoardObject) -> str:
    if item.kind == "goal":
        return f"{_ARROWS[item.opens]}{item.team}{_ARROWS[item.opens]}"
    return f" {item.team} " if item.kind == "piece" else f"[{item.team.lower()}]"


def _describe_team(rules: Glisser, seat: int, name: str) -> str:
    team = rules.teams[seat]
    rest = "and is out" if seat in rules.out else f"with {rules.position.pieces_left[team]} to go"
    scored = f"has scored {rules.scores[seat]} in the goal of {TEAMS[opposite(team)]}"
    return f"{TEAMS[team]} ({name}) {scored}, {rest}"


def _describe_turn(rules: Glisser) -> str:
    """Say what happened in the last turn, and who is to move."""
    position, sentences = rules.position, []
    if rules.last_move:
        seat, move, _, _, end = rules.last_move
        x, y = position.point(end)
        outcome = "scored" if position.cells[end] == GOAL else f"ended at {x},{y}"
        sentences.append(f"{rules.letters[seat]} played {move}, which {outcome}.")
    sentences += [f"{rules.letters[seat]} had no legal move." for seat in rules.skipped]
    if not rules.over:
        mover = rules.letters[rules.mover]
        sentences.append(f"Turn {rules.turn} of {rules.max_turns}: {mover} is to move.")
    return " ".join(sentences)
