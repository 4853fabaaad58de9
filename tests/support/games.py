"""Small games and players for testing the core, and scripts for playing Gomoku."""

from dataclasses import replace

from gamed.core.player import Player
from gamed.core.rules import ABSENT, Standing, ranks
from gamed.core.settings import Settings
from gamed.hosted import HostedGame
from gamed.net.player import LinePlayer


class RaceSettings(Settings):
    fewest: int = 2
    most: int = 2
    turns: int = 3

    def seats(self):
        return self.fewest, self.most


class Race:
    """Each turn, every player names a digit. The highest sum wins, and a missed turn is fatal."""

    def __init__(self, settings, entries, chance):
        self.left = settings.turns
        self.sums = [0] * len(entries)
        self.out = set()
        self.luck = chance(1000)

    @property
    def over(self):
        return not self.left or len(self.out) >= len(self.sums) - 1

    def movers(self):
        return set(range(len(self.sums))) - self.out

    def check(self, seat, move):
        return None if move.isdigit() or move == "bug" else "not a digit"

    def play(self, moves):
        self.left -= 1
        for seat, move in moves.items():
            if move is None:
                self.out.add(seat)
            else:
                self.sums[seat] += int(move)

    def standings(self):
        scores = [-1 if seat in self.out else total for seat, total in enumerate(self.sums)]
        return [
            Standing(rank, ABSENT if seat in self.out else "sum", "")
            for seat, rank in enumerate(ranks(scores))
        ]

    def view(self):
        return {"sums": list(self.sums)}


class Racer(LinePlayer):
    """The protocol of Race. A player's first line is its name, and the rest are moves or pings."""

    HELP = "Race"

    def greet(self):
        self.heard = []
        self.await_handshake("name")

    def refuse(self, message):
        self.send_line(f"error {message}")

    def hear(self, line):
        self.heard.append(line)
        if line == "ping":
            self.send_line("pong")
        elif not self.name:
            if self.take_name(line):
                self.enqueue()
        elif self.seat and (why := self.seat.play(line)):
            self.refuse(why)

    def prompt(self, seat, asked):
        if asked:
            self.send_line("go")

    def ended(self, seat):
        self.send_line("end")
        if self.arena.settings.requeue:
            self.enqueue()


def _think(rules, seat, rng):
    yield
    return str(rng.randrange(10))


RACE = HostedGame(
    name="race",
    title="Race",
    package=__name__,
    port=0,
    settings=RaceSettings,
    rules=Race,
    draw=lambda rules, names: f"sums {rules.sums}",
    think=_think,
    protocol=Racer,
)
RACE_IN_TURNS = replace(RACE, in_turns=True)


def racers(host, *names, first=()):
    """Connect a client for each name. Each sends the lines in `first`, and then its name."""
    clients = [host.connect() for _ in names]
    for client, name in zip(clients, names, strict=True):
        client.say(*first, name)
    return clients


def named(name):
    player = Player()
    player.name = name
    return player


GOMOKU = {"arenas": {"gomoku": {"listen": 0, "start_delay": 0}}}


def gomoku_config(web=True, console=True, **settings):
    config = {"arenas": {"gomoku": {"listen": 0, "start_delay": 0, **settings}}}
    return config | {name: {"listen": 0} for name, on in (("web", web), ("console", console)) if on}


class Pair:
    """Two scripted Gomoku players on a real daemon, seated, with black to move."""

    def __init__(self, daemon, names=("ann", "bob"), first=((), ()), arena="gomoku", connect=None):
        clients = [(connect or daemon.connect)(arena) for _ in names]
        for client, name, lines in zip(clients, names, first, strict=True):
            client.name = name
            client.send(*lines, f"OK {name}")
        colours = {client.until("NEW").split()[-1]: client for client in clients}
        self.black, self.white = colours["BLACK"], colours["WHITE"]
        self.white.send("OK")
        self.black.send("OK")
        self.black.until("TURN")
        self.column = 0

    def exchange(self):
        """Black and white each add a stone to their rows."""
        for row, (mover, other) in enumerate(((self.black, self.white), (self.white, self.black))):
            mover.send(f"OK {self.column} {row}")
            other.until("MOVE")
            other.send("OK")
            other.until("TURN")
        self.column += 1

    def last_move(self):
        while self.column < 4:
            self.exchange()
        self.black.send("OK 4 0")

    def finish(self):
        """Play on until black has won."""
        self.last_move()
        assert self.white.rest() == ["MOVE 4 0", "EXIT"]
        assert self.black.rest() == ["EXIT"]
        return self
