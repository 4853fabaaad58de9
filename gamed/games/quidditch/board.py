"""Draws Quidditch's scoreboard as text."""

from collections.abc import Sequence

from gamed.games.quidditch.commentary import weather_line
from gamed.games.quidditch.rules import Quidditch


def draw(rules: Quidditch, names: Sequence[str]) -> str:
    """Show the teams' own names, in the last column so that wide characters misalign nothing."""
    lines = [f"Turn {rules.turn}. {weather_line(rules.weather)}", "Score  Streak  Team"]
    for seat, name in enumerate(rules.names):
        snitch = " (caught the snitch)" if seat == rules.catcher else ""
        lines.append(f"{rules.scores[seat]:>5}  {rules.streaks[seat]:>6}  {name}{snitch}")
    return "\n".join(lines)
