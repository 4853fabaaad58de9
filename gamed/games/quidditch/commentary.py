"""Tells a match in words, roll by roll."""

from collections.abc import Iterator, Sequence

from gamed.games.quidditch.rolls import ROLLS_IN_A_TURN, SNITCH_POINTS, THROWS, Roll, Simulation
from gamed.games.quidditch.teams import Role, Team, squad

_WEATHER_WORDS = {0: "The sky is clear", -1: "It is raining", -2: "A storm is blowing"}
# What each role does, for each outcome of its roll.
_ACTIONS: dict[Role, tuple[str, ...]] = {
    "Chaser": ("drops the quaffle, which costs a goal", "scores", "scores twice"),
    "Beater": (
        "misses the bludger, which costs a goal",
        "clears the way for a goal",
        "turns an attack into a goal at the other end",
    ),
    "Keeper": ("lets a goal in", "makes a save", "turns a save into a goal at the other end"),
    "Seeker": (
        "loses sight of the snitch",
        "follows the snitch",
        "closes in on the snitch",
        f"catches the snitch for {SNITCH_POINTS}",
    ),
}


def weather_line(weather: int) -> str:
    words = _WEATHER_WORDS[weather]
    return f"{words}: {weather} on every roll." if weather else f"{words}."


def roller_name(roll: Roll, teams: Sequence[Team]) -> str:
    return squad(teams[roll.seat], roll.role)[roll.member]["Name"]


def roll_line(roll: Roll, teams: Sequence[Team]) -> str:
    first, second = THROWS[roll.throw]
    return (
        f"{roller_name(roll, teams)} ({teams[roll.seat]['Name']} {roll.role}) "
        f"rolls {first}+{second} {roll.bonus:+} = {roll.total} "
        f"and {_ACTIONS[roll.role][roll.outcome]}."
    )


def score_line(scores: Sequence[int], teams: Sequence[Team]) -> str:
    # No score is left below 0 at the end of a turn.
    return ", ".join(
        f"{team['Name']} {max(0, score)}" for team, score in zip(teams, scores, strict=True)
    )


def result_line(simulation: Simulation, teams: Sequence[Team]) -> str:
    home, guest = simulation.scores
    ending = "Time is up" if simulation.catcher is None else "The snitch is caught"
    winner = teams[0 if home > guest else 1]["Name"]
    outcome = "it is a draw" if home == guest else f"the winner is {winner}"
    return f"{ending} in turn {simulation.turn}, and {outcome}."


def narrate(simulation: Simulation, teams: Sequence[Team], rolls: Sequence[Roll]) -> Iterator[str]:
    """The match so far, roll by roll."""
    yield f"{teams[0]['Name']} against {teams[1]['Name']}. {weather_line(simulation.weather)}"
    yield f"The start goes to {teams[simulation.starter]['Name']}."
    for number, start in enumerate(range(0, len(rolls), ROLLS_IN_A_TURN), 1):
        turn = rolls[start : start + ROLLS_IN_A_TURN]
        yield f"Turn {number}"
        yield from (f"  {roll_line(roll, teams)}" for roll in turn)
        yield f"  Score: {score_line(turn[-1].scores, teams)}"
    if simulation.over:
        yield result_line(simulation, teams)
