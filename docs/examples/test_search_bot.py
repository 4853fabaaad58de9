from search_bot import choose

from gamed import positions


def test_it_keeps_out_of_a_dead_end():
    mine = [(2, 0), (2, 1), (1, 1), (0, 1), (0, 2), (0, 3), (0, 4), (0, 5)]
    theirs = [(9, 9), (9, 8), (9, 7)]
    position = positions.parse(
        "battlesnake", {"board": {"snakes": [{"body": mine}, {"body": theirs}]}}
    )
    assert position.safe_moves(0) == ["right", "left"]
    assert choose(position, 0) == "right", f"in this position:\n{position}"
