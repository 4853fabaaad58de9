"""Exports a match as JSON lines, laid out as in the output file of Battlesnake's official CLI."""

from collections.abc import Iterator

from gamed.core.game import Game
from gamed.core.record import Record
from gamed.core.replay import replay
from gamed.games.battlesnake.rules import Battlesnake
from gamed.games.battlesnake.settings import BattlesnakeSettings
from gamed.games.battlesnake.state_encoder import StateEncoder
from gamed.net.json_codec import encode
from gamed.net.webhooks.calls import player_id


def transcript(game: Game[BattlesnakeSettings, Battlesnake], record: Record) -> str:
    """The game, each position as its first living snake was sent it, and the winner."""
    return "".join(f"{line.decode()}\n" for line in _lines(game, record))


def _lines(game: Game[BattlesnakeSettings, Battlesnake], record: Record) -> Iterator[bytes]:
    encoder = StateEncoder(record)
    yield encoder.game
    for _, rules in replay(game, record):
        yield encoder.encode_request(rules, next(iter(rules.living), 0))
    best = [seat for seat, player in enumerate(record.players) if player.rank == 1]
    result = {"winnerId": "", "winnerName": "", "isDraw": len(best) > 1}
    if len(best) == 1 and best[0] in rules.living:
        winner = record.players[best[0]]
        result |= {"winnerId": player_id(winner.entry, best[0]), "winnerName": winner.name}
    yield encode(result)
