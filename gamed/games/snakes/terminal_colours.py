"""Colours for the marks of a text board."""

import click

_SEAT_COLOURS = ("blue", "magenta", "cyan", "green", "bright_blue", "bright_magenta", "bright_cyan")
_OTHER_COLOURS = {"*": "yellow", "+": "bright_green"}
_HAZARD_COLOUR = "red"


def paint(mark: str) -> str:
    """Colour a snake's letter by its seat, with the head in bold, and other marks by kind."""
    if not mark.isalpha():
        return click.style(mark, fg=_OTHER_COLOURS.get(mark, _HAZARD_COLOUR))
    seat = ord(mark.upper()) - ord("A")
    return click.style(mark, fg=_SEAT_COLOURS[seat % len(_SEAT_COLOURS)], bold=mark.isupper())
