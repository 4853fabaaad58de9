from random import Random

import pytest

from gamed.core.steps import complete
from gamed.games.glisser.client import GlisserClient
from gamed.games.glisser.game import GAME
from gamed.games.glisser.house import think
from gamed.games.glisser.rules import Glisser
from gamed.games.glisser.settings import GlisserSettings
from gamed.games.testing import SimulatedHost

LARGE = "/".join(["9Pa39GDaGDa49", "30Ba38Ba30", *["100"] * 96, "69Bd30", "49GUdGUd40Pd8"])


def against_random(settings, house_seat):
    rules, rng = Glisser(settings), Random(1)
    while not rules.over:
        seat, before = rules.mover, rules.view()
        if seat == house_seat:
            move = complete(think(rules, seat, rng))
            assert rules.view() == before and rules.check(seat, move) is None
        else:
            move = rng.choice(before["legal"])["move"]
        rules.play({seat: move})
    return rules


@pytest.mark.parametrize(("players", "seat"), [(2, 0), (2, 1), (4, 1), (4, 3)])
def test_it_scores_every_piece_against_random_play(players, seat):
    rules = against_random(GlisserSettings(players=players, max_turns=100), seat)
    assert (rules.winner, rules.scores[seat]) == (seat, 6)


def test_it_builds_a_route_across_a_large_empty_board():
    assert against_random(GlisserSettings(board=LARGE, max_turns=100), 0).scores == [1, 0]


def test_it_takes_a_win():
    rules = Glisser(GlisserSettings(board="Pa2GLd/Ba3/Pd2GLa/3GLa"))
    assert {complete(think(rules, 0, Random(seed))) for seed in range(10)} == {"0,0R"}


def test_it_stops_a_rival_who_is_about_to_score_when_it_has_nothing_better():
    rules = Glisser(GlisserSettings(board="PaGUd3/GUb1Ba2/Pd3GLa"))
    assert {complete(think(rules, 0, Random(seed))) for seed in range(10)} == {"2,1D"}


def test_it_yields_often_on_a_crowded_board():
    rows = ["49GDaGDa49", *["Pa1Bd1Pd1Ba3" * 10, "1Ba2Pd2Bd1Pa" * 10] * 49, "49GUdGUd49"]
    rules = Glisser(GlisserSettings(board="/".join(rows)))
    assert sum(1 for _ in think(rules, 0, Random(1))) > 40


@pytest.mark.parametrize("vocabulary", ["current", "draft"])
def test_clients_follow_a_match_that_someone_leaves_and_ask_for_another(vocabulary):
    host = SimulatedHost(GAME, players=4, max_turns=6, vocabulary=vocabulary)
    bots = {host.connect(): GlisserClient("bot") for _ in range(3)}
    for connection, bot in bots.items():
        connection.say(*bot.opening())
    leaver = host.connect()
    leaver.say("REQUEST_TEAM B")
    host.advance(1)
    for step in range(100):
        for connection, bot in bots.items():
            for line in connection.heard():
                assert not line.startswith(("RESPONSE 10", "ERROR"))
                connection.say(*bot.reply(line))
        if step == 10:
            leaver.hang_up()
    assert host.results().pop("guest") == (4, "disconnected")
    assert sorted(player.name for player in host.arena.queue.waiting) == ["bot", "bot_", "bot__"]


def test_the_client_moves_again_on_the_new_board_after_a_rejection():
    client = GlisserClient("bot")
    client.opening()
    for line in ("RESPONSE 1", "SET_TEAM A", "SET_BOARD Pa1GLd/Pd1GLa"):
        assert client.reply(line) == []
    assert client.reply("TURN_START 30") == ["SEND_MOVE 0,0R"]
    client.reply("SET_BOARD 1PaGLd/Pd1GLa")
    assert client.reply("RESPONSE 10") == ["SEND_MOVE 1,0R"]
