"""The rules as a library, and the environments, from Python on one core.

hisss (which needs Python 3.12) and OpenSpiel are timed in the same run, if they are installed. Both
sides of a comparison run the same loop, in the way that each library's own docs write it.
"""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from random import Random

from benchmarks.harness import RUNS, report
from gamed import positions

Work = Callable[[], int]
"""Does a little work, and returns how many steps that was."""

_SECONDS = 0.4
choice = Random(1).choice


def _rate(work: Work) -> float:
    """Steps for each second of CPU time, so that another process on the machine matters less."""
    steps, start = 0, time.process_time()
    while (spent := time.process_time() - start) < _SECONDS:
        steps += work()
    return steps / spent


def _time(what: str, ours: Work, peer: str = "", theirs: Work | None = None) -> None:
    runs = [(_rate(ours), _rate(theirs) if theirs else 0) for _ in range(RUNS)]
    figure = f"{statistics.median(own for own, _ in runs):,.0f} a second"
    if theirs:
        ratio = statistics.median(own / other for own, other in runs)
        other = statistics.median(other for _, other in runs)
        figure += f": {ratio:.2f} times {peer}'s {other:,.0f}"
    report(what, figure)


def _playout(start: Callable[[], positions.Position], kind_of_moves: str) -> int:
    position, steps = start(), 0
    moves = getattr(position, kind_of_moves)
    while not position.over:
        position.play({seat: choice(moves(seat)) for seat in position.movers()})
        steps += 1
    return steps


def _copy_and_step(position: positions.Position) -> int:
    for _ in range(100):
        child = position.copy()
        child.play({seat: choice(child.safe_moves(seat)) for seat in child.movers()})
    return 100


def _copy_and_given_step(position: positions.Position) -> int:
    moves = {seat: position.safe_moves(seat)[0] for seat in position.movers()}
    for _ in range(100):
        position.copy().play(moves)
    return 100


def _play_and_undo(position: positions.Position) -> int:
    seat, *others = position.movers()
    rest = {other: position.safe_moves(other)[0] for other in others}
    moves = position.legal_moves(seat)
    if rest:
        for move in moves:
            position.play({seat: move, **rest})
            position.undo()
    else:
        for move in moves:
            position.play({seat: move})
            position.undo()
    return len(moves)


def _midgame(game: str, turns: int, **settings: object) -> positions.Position:
    """A position in which everyone is still playing."""
    while True:
        position = positions.start(game, **settings)
        for _ in range(turns):
            if not position.over:
                position.play(
                    {seat: choice(position.safe_moves(seat)) for seat in position.movers()}
                )
        if not position.over and (
            position.GAME.in_turns or len(position.movers()) == len(position.names)
        ):
            return position


def _battlesnake() -> None:
    start = partial(positions.start, "battlesnake", players=4)
    playouts = any_playouts = copies = given_steps = None
    if find_spec("hisss"):
        import hisss

        def step(game: hisss.BattleSnakeGame) -> None:
            game.step(tuple(choice(game.available_actions(one)) for one in game.players_at_turn()))

        def playout(game: hisss.BattleSnakeGame) -> int:
            game.reset()
            steps = 0
            while not game.is_terminal():
                step(game)
                steps += 1
            return steps

        def copy_and_step(game: hisss.BattleSnakeGame) -> int:
            for _ in range(100):
                step(child := game.get_copy())
                child.close()
            return 100

        def copy_and_given_step(game: hisss.BattleSnakeGame) -> int:
            moves = tuple(game.available_actions(one)[0] for one in game.players_at_turn())
            for _ in range(100):
                (child := game.get_copy()).step(moves)
                child.close()
            return 100

        playouts = partial(playout, hisss.BattleSnakeGame(hisss.standard_config()))
        careless = hisss.standard_config()
        careless.all_actions_legal = True
        any_playouts = partial(playout, hisss.BattleSnakeGame(careless))
        middle = hisss.BattleSnakeGame(hisss.standard_config())
        while middle.turns_played < 10:
            step(middle)
            if middle.num_players_at_turn() < 4:
                middle.reset()
        copies, given_steps = partial(copy_and_step, middle), partial(copy_and_given_step, middle)
    position = _midgame("battlesnake", 10, players=4)
    what = "Battlesnake, 4 snakes"
    _time(
        f"{what}: playouts of safe moves", partial(_playout, start, "safe_moves"), "hisss", playouts
    )
    _time(
        f"{what}: playouts of any moves",
        partial(_playout, start, "legal_moves"),
        "hisss",
        any_playouts,
    )
    _time(f"{what}: copy and step", partial(_copy_and_given_step, position), "hisss", given_steps)
    _time(f"{what}: copy, choose and step", partial(_copy_and_step, position), "hisss", copies)
    _time(f"{what}: play and undo", partial(_play_and_undo, position))


def _gomoku() -> None:
    position = _midgame("gomoku", 30, rule="freestyle")
    playouts, children = None, None
    if find_spec("pyspiel"):
        import pyspiel

        game = pyspiel.load_game("gomoku")
        middle = game.new_initial_state()
        for x, y in position.view()["stones"]:
            middle.apply_action(15 * y + x)

        def playouts() -> int:
            state, steps = game.new_initial_state(), 0
            while not state.is_terminal():
                state.apply_action(choice(state.legal_actions()))
                steps += 1
            return steps

        def children() -> int:
            actions = middle.legal_actions()
            for action in actions:
                middle.child(action)
            return len(actions)

    start = partial(positions.start, "gomoku", rule="freestyle")

    def playout_of_bare_moves() -> int:
        state, steps = start(), 0
        while not state.over:
            state.play(choice(state.legal_moves(steps % 2)))
            steps += 1
        return steps

    _time(
        "Gomoku: playouts, as {seat: move}",
        partial(_playout, start, "legal_moves"),
        "OpenSpiel",
        playouts,
    )
    _time("Gomoku: playouts, as bare moves", playout_of_bare_moves, "OpenSpiel", playouts)
    _time(
        "Gomoku: each child, by play and undo",
        partial(_play_and_undo, position),
        "OpenSpiel",
        children,
    )
    _time("Gomoku: copy, choose and step", partial(_copy_and_step, position))


_OTHERS = [
    ("gomoku", {"rule": "renju"}),
    ("gomoku", {"size": 50}),
    ("glisser", {}),
    ("glisser", {"players": 4}),
    ("sirpent", {"players": 4}),
    ("sirpent", {"players": 40, "grid": {"radius": 80}}),
    ("snakewithus", {"players": 4}),
    ("battlesnake", {"players": 4, "ruleset": "royale"}),
    ("battlesnake", {"players": 40, "width": 35, "height": 35}),
]


def _episode(game: str, settings: dict[str, object]) -> Work:
    from gamed import envs

    def pick(observation: dict) -> int:
        return choice(observation["action_mask"].nonzero()[0])

    if not positions.start(game).GAME.in_turns:
        parallel = envs.parallel_env(game, **settings)

        def play_at_once() -> int:
            observations, steps = parallel.reset()[0], 0
            while parallel.agents:
                actions = {agent: pick(observations[agent]) for agent in parallel.agents}
                observations, steps = parallel.step(actions)[0], steps + 1
            return steps

        return play_at_once
    env = envs.env(game, **settings)

    def play_in_turn() -> int:
        env.reset()
        steps = 0
        for _ in env.agent_iter():
            observation, _, is_over, _, _ = env.last()
            env.step(None if is_over else pick(observation))
            steps += not is_over
        return steps

    return play_in_turn


def _start_up(game: str) -> float:
    """The seconds that a new interpreter takes for the import and the first position."""
    code = (
        "import time; start = time.perf_counter(); from gamed import positions; "
        f"positions.start('{game}'); print(time.perf_counter() - start)"
    )
    return float(subprocess.check_output([sys.executable, "-c", code]))


def run() -> None:
    _battlesnake()
    _gomoku()
    for game, settings in _OTHERS:
        start, position = partial(positions.start, game, **settings), _midgame(game, 3, **settings)
        _time(f"{game} {settings}: playouts", partial(_playout, start, "safe_moves"))
        _time("    copy, choose and step", partial(_copy_and_step, position))
        _time("    play and undo", partial(_play_and_undo, position))
    for game in ("gomoku", "glisser", "battlesnake", "snakewithus", "sirpent"):
        settings: dict[str, object] = {} if game in ("gomoku", "glisser") else {"players": 4}
        _time(f"The environment of {game} {settings}", _episode(game, settings))
        seconds = statistics.median(_start_up(game) for _ in range(RUNS))
        report("    import gamed.positions, and a first position", f"{seconds:.3f} s")
