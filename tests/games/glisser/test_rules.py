import copy
import json
import re
from random import Random

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pydantic import ValidationError

from gamed.core.rules import ABSENT
from gamed.games.glisser.board import draw
from gamed.games.glisser.notation import write_board
from gamed.games.glisser.rules import Glisser
from gamed.games.glisser.settings import GlisserSettings

# Each team is one slide from scoring, with a second piece that has room to shuffle about.
CROSS = "Pa2GDa2Pc/3Pd3/7/GRbPc3PbGLc/7/3Pa3/Pb2GUd2Pd"


def start(board=None, players=2, **settings):
    return Glisser(GlisserSettings(board=board, players=players, **settings))


def play(rules, *moves):
    for move in moves:
        assert rules.check(rules.mover, move) is None
        rules.play({rules.mover: move})
    return rules


def board_of(rules):
    return write_board(rules.position.layout())


def outcome(rules):
    assert rules.over
    return [standing[:2] for standing in rules.standings()]


@pytest.mark.parametrize(
    ("before", "move", "after"),
    [
        ("Pa4", "0,0R", "4Pa"),
        ("4Pa", "4,0L", "Pa4"),
        ("Pa2Pd1", "0,0R", "2PaPd1"),
        ("Pa2Ba1", "0,0R", "2PaBa1"),
        ("Pa2Bb1", "0,0R", "2PaBb1"),
        ("PaBa3", "1,0R", "Pa1Ba2"),
        ("Pa3GLd", "0,0R", "4GLd"),
        ("3PaGLd", "3,0R", "4GLd"),
        ("Pa3GLa", "0,0R", "3PaGLa"),
        ("Pa3GLb", "0,0R", "3PaGLb"),
        ("Pa3GDd", "0,0R", "3PaGDd"),
        ("Pa2GRd1", "0,0R", "2PaGRd1"),
        ("2Ba1GLd", "2,0R", "3BaGLd"),
    ],
)
def test_where_each_kind_of_move_ends(before, move, after):
    rest = "/5/Pa3Pd/GUaGUaGUdGUd1"
    assert board_of(play(start(before + rest), move)) == after + rest


@pytest.mark.parametrize(
    ("move", "why"),
    [
        ("14,0D", "14,0 is off the board, where x runs from 0 to 13 and y to 13"),
        ("1,-1D", "1,-1 is off the board"),
        ("0,0D", "0,0 is empty; move a piece or a block of team A"),
        ("1,13U", "1,13 holds a piece of team D"),
        ("5,3U", "5,3 holds a block of team D"),
        ("6,0D", "6,0 is a goal"),
        ("1,0U", "1,0U goes nowhere: the edge is in the way"),
        ("5,0D", "5,0D goes nowhere: 5,1 holds a block of team A"),
        ("5,1U", "5,1U goes nowhere: 5,0 holds a piece of team A"),
        ("5,0R", "6,0 is a goal, for a piece of team D that slides U"),
        ("pass", "'pass' is not a move"),
    ],
)
def test_an_illegal_move_is_explained(move, why):
    assert why in start().check(0, move)


def test_a_block_never_scores():
    assert "goes nowhere" in start("PaBaGLd/Pd1GLa").check(0, "1,0R")


@pytest.mark.parametrize(
    ("row", "move", "legal"),
    [
        ("Ba1Ba1", "0,1R", False),
        ("Pa1Ba1", "0,1R", False),
        ("Ba1Pa1", "0,1R", False),
        ("Ba1Bb1", "0,1R", False),
        ("Ba3", "0,1R", True),
        ("Pa3", "0,1R", True),
        ("Ba1Bd1", "0,1R", True),
        ("Ba1Pd1", "0,1R", True),
        ("1Ba2", "1,1R", True),
    ],
)
def test_no_sealing(row, move, legal):
    why = start(f"1GDaGDa1/{row}/4/PaGUdGUdPd").check(0, move)
    assert why == (None if legal else "0,1R would fill 1,1, the last mouth that team D can use")


def test_a_seal_that_was_there_forbids_no_other_move():
    rules = play(start("1GDa1/1Ba1/3/PaGUdPd"), "0,3U", "2,3U", "1,1D", "2,0D")
    assert "last mouth" in rules.check(0, "1,2U")


def test_a_team_may_fill_its_own_mouths():
    assert start("PaGDaPd/3/Ba2/1GUd1").check(0, "0,2R") is None


def test_a_team_that_is_out_can_be_sealed():
    rules = start("Pa2GDa2Pc/7/1Ba5/GRb5GLc/7/7/Pb2GUd2Pd", 4)
    assert "team C" in rules.check(0, "1,2D")
    rules.play({1: None})
    assert rules.check(0, "1,2D") is None


def test_turns_go_clockwise_and_the_first_to_score_all_wins():
    rules, order = start(CROSS, 4), []
    for move in ("3,5D", "1,3L", "3,1U", "5,3R", "0,0R"):
        order.append(rules.letters[rules.mover])
        play(rules, move)
    assert order == ["A", "C", "D", "B", "A"]
    assert rules.scores == [1, 1, 1, 1] and not rules.over
    assert outcome(play(start("Pa1GLd/Pd1GLa"), "0,0R")) == [(1, "won"), (2, "lost")]


def test_a_team_with_no_move_is_skipped_and_spends_its_turn():
    rules = start("PdGLbGDa/GUbGUb1/Pa2/GLd2", max_turns=3)
    play(rules, "0,2R", "2,2L")
    assert (rules.mover, rules.turn, rules.view()["skipped"]) == (0, 3, [1])
    assert outcome(play(rules, "0,2R")) == [(1, "draw"), (1, "draw")]


def test_the_first_team_can_be_skipped_too():
    rules = start("PaPd1/GLdGLa1")
    assert (rules.mover, rules.turn) == (1, 1)


def test_a_team_whose_only_move_would_seal_is_skipped():
    assert start("Pa1GLa/GLdGLdPd/3").mover == 1


def test_the_match_ends_at_once_when_nobody_can_move():
    rules = play(start("PaGLdPaGUaPd", max_turns=1_000_000), "0,0R")
    assert outcome(rules) == [(1, "won"), (2, "lost")]
    assert rules.standings()[0].detail == "team A scored 1 of 2 by turn 1000000, the last"


@pytest.mark.parametrize(
    ("moves", "ranks", "winner"),
    [
        (("0,0R", "6,0L", "3,1U", "0,6R"), [(2, "lost"), (2, "lost"), (1, "won"), (2, "lost")], 2),
        (
            ("3,5D", "6,0L", "6,6L", "5,3R"),
            [(1, "draw"), (3, "lost"), (3, "lost"), (1, "draw")],
            None,
        ),
    ],
)
def test_at_the_turn_limit_the_most_scored_wins(moves, ranks, winner):
    rules = play(start(CROSS, 4, max_turns=1), *moves)
    assert (outcome(rules), rules.winner) == (ranks, winner)


def test_dropping_out_clears_pieces_and_blocks_but_not_goals_or_the_turn():
    rules = start(players=4)
    rules.play({2: None})
    assert re.findall("[PB]d|G.d", board_of(rules)) == ["GUd", "GUd"]
    assert (rules.mover, rules.turn) == (0, 1)
    assert play(rules, "1,0D", "13,1L").letters[rules.mover] == "B"
    assert rules.skipped == ()


def test_those_who_dropped_out_rank_last_and_the_latest_first():
    rules = play(start(CROSS, 4), "3,5D")
    for seat in (0, 3, 1):
        rules.play({seat: None})
    assert outcome(rules) == [(4, ABSENT), (2, ABSENT), (1, "won"), (3, ABSENT)]


def test_a_leader_who_dropped_out_does_not_win_at_the_turn_limit():
    rules = play(start(CROSS, 4, max_turns=1), "3,5D", "6,0L", "6,6L")
    rules.play({0: None})
    assert outcome(play(rules, "0,6R")) == [(4, ABSENT), (1, "draw"), (1, "draw"), (1, "draw")]


def test_someone_wins_when_all_drop_out_at_once():
    rules = start()
    rules.play({0: None, 1: None})
    assert outcome(rules) == [(2, ABSENT), (1, "won")]


def test_a_move_is_made_on_the_board_that_it_was_checked_on():
    rules = start(players=4)
    rules.play({2: None, 0: "1,0D"})
    assert rules.view()["last"]["to"] == (1, 4)
    assert (rules.out, rules.mover) == ([2], 1)


def test_the_view():
    rules = play(start("PaPaGLd/Pd1GLa/Bd2"), "1,0R")
    assert json.loads(json.dumps(rules.view())) == {
        "width": 3,
        "height": 3,
        "objects": [
            {"id": 0, "kind": "piece", "team": "A", "x": 0, "y": 0},
            {"id": 3, "kind": "piece", "team": "D", "x": 0, "y": 1},
            {"id": 5, "kind": "block", "team": "D", "x": 0, "y": 2},
        ],
        "goals": [
            {"team": "D", "opens": "L", "x": 2, "y": 0},
            {"team": "A", "opens": "L", "x": 2, "y": 1},
        ],
        "seats": [
            {"team": "A", "score": 1, "pieces": 1, "out": False},
            {"team": "D", "score": 0, "pieces": 1, "out": False},
        ],
        "turn": 1,
        "max_turns": 200,
        "mover": 1,
        "winner": None,
        "skipped": [],
        "last": {"seat": 0, "move": "1,0R", "id": 1, "from": [1, 0], "to": [2, 0], "scores": True},
        "legal": [
            {"seat": 1, "move": "0,1R", "id": 3, "from": [0, 1], "to": [2, 1], "scores": True},
            {"seat": 1, "move": "0,2R", "id": 5, "from": [0, 2], "to": [1, 2], "scores": False},
        ],
    }


def test_the_text_board():
    lines = draw(play(start("Pa2GLd/Pd1BdGLa/Ba3"), "0,2R"), ["ann", "bob"]).split("\n")
    assert lines[:4] == [
        "y\\x  0   1   2   3",
        "  0  A   .   .  <D<",
        "  1  D   .  [d] <A<",
        "  2  *  [a]  .   .",
    ]
    assert lines[5:] == [
        "A (ann) has scored 0 in the goal of D, with 1 to go",
        "D (bob) has scored 0 in the goal of A, with 1 to go",
        "A played 0,2R, which ended at 1,2. Turn 1 of 200: D is to move.",
    ]


def test_the_text_board_numbers_every_column_of_a_wide_board():
    header = draw(start("Pa126GLd/Pd126GLa"), "ab").split("\n")[0]
    assert header.split()[1:] == [str(x) for x in range(128)]


# The rules again, as plainly as possible, on the view's own data.

DIRECTIONS = {"U": (0, -1), "D": (0, 1), "L": (-1, 0), "R": (1, 0)}
OPPOSITE = dict(zip("ABCD", "DCBA", strict=True))


def sealed(view, filled):
    goals = {(goal["x"], goal["y"]): goal for goal in view["goals"]}
    return {
        seat["team"]
        for seat in view["seats"]
        if not seat["out"]
        and all(
            mouth in goals
            or not (0 <= mouth[0] < view["width"] and 0 <= mouth[1] < view["height"])
            or filled.get(mouth, seat["team"]) != seat["team"]
            for (x, y), goal in goals.items()
            if goal["team"] == OPPOSITE[seat["team"]]
            for mouth in [(x + DIRECTIONS[goal["opens"]][0], y + DIRECTIONS[goal["opens"]][1])]
        )
    }


def plain_moves(view, team):
    filled = {(item["x"], item["y"]): item["team"] for item in view["objects"]}
    goals = {
        (goal["x"], goal["y"]): (goal["team"], DIRECTIONS[goal["opens"]]) for goal in view["goals"]
    }
    free = {(x, y) for x in range(view["width"]) for y in range(view["height"])}
    free -= {*filled, *goals}
    found = {}
    for item in (item for item in view["objects"] if item["team"] == team):
        for direction, (dx, dy) in DIRECTIONS.items():
            x, y = begin = item["x"], item["y"]
            move = f"{x},{y}{direction}"
            while (x + dx, y + dy) in free and (item["kind"] == "piece" or (x, y) == begin):
                x, y = x + dx, y + dy
            after = {cell: owner for cell, owner in filled.items() if cell != begin}
            if item["kind"] == "piece" and goals.get((x + dx, y + dy)) == (
                OPPOSITE[team],
                (-dx, -dy),
            ):
                found[move] = x + dx, y + dy
            elif (x, y) != begin and sealed(view, after | {(x, y): team}) <= sealed(view, filled):
                found[move] = x, y
    return found


@st.composite
def matches(draw):
    rng = Random(draw(st.integers(0, 2**32)))
    players, width, height = rng.choice([2, 4]), rng.randint(4, 6), rng.randint(4, 6)
    teams = "ad" if players == 2 else "abcd"
    cells = [item for team in teams for item in (f"P{team}", f"G{rng.choice('UDLR')}{team}")]
    extras = [f"{kind}{team}" for kind in ("P", "B", "GU", "GL") for team in teams] + ["Bb"]
    crowding = rng.random() * 0.7
    while len(cells) < width * height:
        cells.append(rng.choice(extras) if rng.random() < crowding else ".")
    rng.shuffle(cells)
    rows = "/".join("".join(cells[y * width : (y + 1) * width]) for y in range(height))
    try:
        return start(re.sub(r"\.+", lambda run: str(len(run[0])), rows), players, max_turns=12), rng
    except ValidationError as error:
        assume("no team a legal move" not in str(error))
        raise


@given(matches())
def test_any_match_agrees_with_the_plain_rules(match):
    rules, rng = match
    pieces = [seat["pieces"] for seat in rules.view()["seats"]]
    moves_made = [0] * len(pieces)
    while not rules.over:
        view, seat = rules.view(), rules.mover
        kept = copy.deepcopy(view)
        legal = plain_moves(view, rules.letters[seat])
        assert legal == {move["move"]: move["to"] for move in view["legal"]} != {}
        every = {
            f"{x},{y}{direction}" for x in range(7) for y in range(7) for direction in DIRECTIONS
        }
        assert {move for move in every if rules.check(seat, move) is None} == set(legal)
        assert not any(plain_moves(view, rules.letters[skipped]) for skipped in view["skipped"])
        if rng.random() < 0.04:
            rules.play({rng.randrange(len(pieces)): None})
            continue
        chosen = rng.choice(view["legal"])
        rules.play({seat: chosen["move"]})
        moves_made[seat] += 1
        after = rules.view()
        assert view == kept and after["last"] == chosen
        places = {item["id"]: (item["x"], item["y"]) for item in view["objects"]}
        assert places.pop(chosen["id"]) == chosen["from"]
        places |= {} if chosen["scores"] else {chosen["id"]: chosen["to"]}
        assert {item["id"]: (item["x"], item["y"]) for item in after["objects"]} == places
    assert max(moves_made) <= 12
    for seat, (state, standing) in enumerate(
        zip(rules.view()["seats"], rules.standings(), strict=True)
    ):
        assert state["out"] or state["score"] + state["pieces"] == pieces[seat]
        assert (standing.reason == "won") == (seat == rules.winner)
        assert (standing.rank == 1) == (standing.reason in ("won", "draw"))
