import pytest
from msgspec.structs import replace
from sgfmill import sgf

from gamed.core.house import HouseBot
from gamed.core.match_options import MatchOptions
from gamed.core.record import Fixture, Log
from gamed.games.gomoku.game import GAME
from gamed.games.testing import SimulatedHost

BLACK, WHITE = 'a]b\\c "d"', "Żółw [2]"


def played(**settings):
    host = SimulatedHost(GAME, **settings)
    options = MatchOptions(settings=host.arena.settings, seed=1, keep_seat_order=True)
    host.arena.start_match(
        [HouseBot(host.scheduler, BLACK), HouseBot(host.scheduler, WHITE)], options
    )
    host.advance(1)
    return replace(host.records[0], started=86400.0 * 365)


def read_back(record):
    game = sgf.Sgf_game.from_bytes(GAME.formats["sgf"](record).encode())
    moves = [node.get_move() for node in game.get_main_sequence()[1:]]
    size = game.get_size()
    return game, [(colour, f"{x},{size - 1 - row}") for colour, (row, x) in moves]


def test_sgf_is_read_back_with_its_opening_and_names():
    record = played(opening="7,7 8,6 2,11", size=20)
    game, moves = read_back(replace(record, fixture=Fixture("cup]", "3", "1")))
    expected = ["7,7", "8,6", "2,11", *record.log.moves]
    assert moves == [("bw"[number % 2], move) for number, move in enumerate(expected)]
    root = {key: game.get_root().get(key) for key in ("FF", "GM", "SZ", "PB", "PW", "EV", "DT")}
    assert list(root.values()) == [4, 4, 20, BLACK, WHITE, "cup]", "1971-01-01"]
    assert game.get_winner() == moves[-1][0]


@pytest.mark.parametrize(
    ("ranks", "reason", "in_sgf", "in_pgn"),
    [
        ((1, 2), "lost", "B+", "0-1"),
        ((2, 1), "timeout", "W+T", "1-0"),
        ((2, 1), "forbidden_move", "W+F", "1-0"),
        ((1, 2), "crashed", "B+F", "0-1"),
        ((1, 1), "draw", "0", "1/2-1/2"),
    ],
)
def test_each_kind_of_result_is_written(ranks, reason, in_sgf, in_pgn):
    record = played(draw_after=2)
    record.log.moves.append(None)
    for player, rank in zip(record.players, ranks, strict=True):
        player.rank, player.reason = rank, reason if rank == max(ranks) else "won"
    game, moves = read_back(record)
    assert (game.get_root().get("RE"), len(moves)) == (in_sgf, 2)
    assert GAME.formats["pgn"](record).endswith(f'[Result "{in_pgn}"]\n\n{in_pgn}\n\n')


def test_a_pruned_record_has_no_moves():
    game, moves = read_back(replace(played(opening="7,7", draw_after=3), pruned=True, log=Log()))
    assert not moves and "pruned" in game.get_root().get("GC")


@pytest.mark.parametrize(("size", "has_moves"), [(52, True), (53, False)])
def test_sgf_has_letters_for_52_lines(size, has_moves):
    text = GAME.formats["sgf"](played(size=size, opening="51,26", draw_after=2))
    assert (";B[ZA]" in text, ";W[" in text) == (has_moves, has_moves)


def test_pgn_has_the_tags_that_rating_tools_read():
    record = replace(played(draw_after=2), fixture=Fixture("winter cup", "a", "1"), number=3)
    assert GAME.formats["pgn"](record).splitlines()[:6] == [
        '[Event "winter cup"]',
        '[Site "?"]',
        '[Date "1971.01.01"]',
        '[Round "3"]',
        '[White "Żółw [2]"]',
        r'[Black "a]b\\c \"d\""]',
    ]
