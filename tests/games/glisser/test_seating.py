from random import Random

import pytest

from gamed.core.player import Player
from gamed.games.glisser.seating import seat_by_requests


@pytest.mark.parametrize(
    ("wishes", "seatings"),
    [
        ("--", {"01", "10"}),
        ("D-", {"10"}),
        ("-A", {"10"}),
        ("AD", {"01"}),
        ("AA", {"01", "10"}),
        ("B-", {"01", "10"}),
        ("CD", {"01"}),
        ("ABCD", {"0231"}),
        ("AAC-", {"0231", "1230"}),
        ("DD--", {"2301", "2310", "3201", "3210"}),
    ],
)
def test_every_seating_that_the_wishes_allow_comes_up_and_no_other(wishes, seatings):
    """A seating lists the players in the order of play: A and D, or A, C, D and B."""
    players = [Player() for _ in wishes]
    for number, (player, wish) in enumerate(zip(players, wishes, strict=True)):
        player.name, player.entry = str(number), wish.strip("-") or None
    found = (seat_by_requests(players, Random(seed)) for seed in range(50))
    assert {"".join(player.name for player in seated) for seated in found} == seatings
