"""Opponents to measure the house bots against: random, a beginner's bot, and each game's starter.

Each is a plain function of the position, its seat and a `Random`, and returns a move.
"""

import random
from collections import Counter
from functools import partial
from math import inf

from gamed.games.battlesnake import starter as battlesnake_starter
from gamed.games.glisser import starter as glisser_starter
from gamed.games.glisser.notation import write_board
from gamed.games.glisser.position import BLOCK, GOAL
from gamed.games.gomoku import starter as gomoku_starter
from gamed.games.gomoku.grid import EMPTY, cells_by_move
from gamed.games.sirpent import starter as sirpent_starter
from gamed.games.snakewithus import starter as snakewithus_starter


def _empty_cells(rules):
    return [cell for cell in cells_by_move(rules.size).values() if rules.board[cell] == EMPTY]


def random_gomoku(rules, seat, rng):
    return rules.move_at(rng.choice(_empty_cells(rules)))


def simple_gomoku(rules, seat, rng):
    """Add up the runs that a stone would lengthen or block. A run with open ends is worth more."""
    board = rules.board

    def worth(cell, colour):
        total = 0
        for step in rules.steps:
            run, open_ends = 1, 0
            for way in (step, -step):
                end = cell + way
                while board[end] == colour:
                    run, end = run + 1, end + way
                open_ends += board[end] == EMPTY
            total += 100_000 if run >= 5 else 10**run * open_ends**2 / 4
        return total

    def score(cell):
        return 1.5 * worth(cell, seat) + worth(cell, 1 - seat) + rng.random()

    return rules.move_at(max(_empty_cells(rules), key=score))


def starter_gomoku(rules, seat, rng):
    mine, theirs = (
        {rules.point(cell) for cell in rules.stones if rules.board[cell] == colour}
        for colour in (seat, 1 - seat)
    )
    return "{},{}".format(*gomoku_starter.choose(rules.size, mine, theirs))


def random_glisser(rules, seat, rng):
    start, step, _ = rng.choice(list(rules.position.moves(rules.teams[seat])))
    return rules.position.move_text(start, step)


def simple_glisser(rules, seat, rng):
    """Start on the shortest route that any piece has to a goal. With no route, move at random."""
    position, team = rules.position, rules.teams[seat]
    cells = position.cells
    # An item is a legal first move of a piece, and a cell that the piece can go on to reach.
    queue = [move for move in position.moves(team) if cells[move[0]] < BLOCK]
    rng.shuffle(queue)
    seen = set()
    for start, first_step, cell in queue:
        if cells[cell] == GOAL:
            return position.move_text(start, first_step)
        for step in position.steps:
            end = cell
            while not cells[end + step] or end + step == start:
                end += step
            if position.entrances.get(end + step) == (team, step):
                end += step
            if (start, end) not in seen:
                seen.add((start, end))
                queue.append((start, first_step, end))
    return random_glisser(rules, seat, rng)


def starter_glisser(rules, seat, rng):
    random.seed(rng.random())  # The starter breaks its ties with the module's own generator.
    board = glisser_starter.read_board(write_board(rules.position.layout()))
    moves = glisser_starter.choose(board, rules.letters[seat].lower())
    return next(move for move in moves if not rules.check(seat, move))


def _free_ways(position, seat):
    """The directions that lead to a free cell, with those cells."""
    taken = {cell for snake in position.living.values() for cell in snake.body}
    head, grid = position.snakes[seat].body[0], position.grid
    ahead = {way: head + step for way, step in grid.steps.items()}
    return {way: cell for way, cell in ahead.items() if grid.inside[cell] and cell not in taken}


def random_snake(position, seat, rng):
    return rng.choice(list(position.grid.steps))


def wandering_snake(position, seat, rng):
    """Move at random, but not into a wall or a snake."""
    return rng.choice(list(_free_ways(position, seat) or position.grid.steps))


def simple_snake(position, seat, rng, long_enough=inf):
    """Keep out of small pockets and away from other heads, and eat until it is long enough."""
    grid, length = position.grid, len(position.snakes[seat].body)
    enough, foods = 2 * length, position.food if length < long_enough else ()
    taken = {cell for snake in position.living.values() for cell in snake.body}
    heads = [snake.body[0] for other, snake in position.living.items() if other != seat]
    ways = _free_ways(position, seat)

    def room(start):
        seen, queue = {start}, [start]
        while queue and len(seen) < enough:
            fresh = set(grid.neighbours(queue.pop())) - seen - taken
            seen |= fresh
            queue += fresh
        return min(len(seen), enough)

    def score(way):
        cell = ways[way]
        is_clear = all(grid.distance(cell, head) > 1 for head in heads)
        to_food = min((grid.distance(cell, food) for food in foods), default=0)
        return room(cell), is_clear, -to_food, rng.random()

    return max(ways, key=score, default=next(iter(grid.steps)))


def _points(to_point, cells):
    return [dict(zip("xy", to_point(cell), strict=True)) for cell in cells]


def starter_sirpent(position, seat, rng):
    point = position.grid.point
    snakes = {n: {"segments": _points(point, snake.body)} for n, snake in position.living.items()}
    state = {"snakes": snakes, "food": _points(point, position.food)}
    return sirpent_starter.choose(seat, position.grid.describe(), state)


def starter_snakewithus(position, seat, rng):
    grid = position.grid
    items = {cell: [{"type": "food"}] for cell in position.food}
    items |= {cell: [{"type": "snake"}] for cell in position.owners}
    board = [[items.get(grid.cell(x, y), []) for x in xs] for y, xs in grid.rows.items()]
    me = {"id": seat, "queue": [grid.point(position.snakes[seat].body[0])]}
    return snakewithus_starter.choose({"board": board, "snakes": [me], "client_id": seat})


def starter_battlesnake(position, seat, rng):
    grid = position.grid
    bodies = {n: _points(grid.api_point, snake.body) for n, snake in position.living.items()}
    board = {
        "width": grid.width,
        "height": grid.height,
        "food": _points(grid.api_point, position.food),
        "hazards": _points(grid.api_point, Counter(position.hazards).elements()),
        "snakes": [{"body": body} for body in bodies.values()],
    }
    ruleset = {
        "name": "wrapped" if grid.wraps else "standard",
        "settings": {"hazardDamagePerTurn": position.hazard_damage},
    }
    you = {"head": bodies[seat][0], "health": position.snakes[seat].health}
    return battlesnake_starter.choose({"game": {"ruleset": ruleset}, "board": board, "you": you})


_SNAKES = {"random": random_snake, "wanderer": wandering_snake, "simple": simple_snake}

OPPONENTS = {
    "gomoku": {"random": random_gomoku, "simple": simple_gomoku, "starter": starter_gomoku},
    "glisser": {"random": random_glisser, "simple": simple_glisser, "starter": starter_glisser},
    "sirpent": _SNAKES | {"starter": starter_sirpent},
    "snakewithus": _SNAKES
    | {"simple": partial(simple_snake, long_enough=6), "starter": starter_snakewithus},
    "battlesnake": _SNAKES | {"starter": starter_battlesnake},
}
