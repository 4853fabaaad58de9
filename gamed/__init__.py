"""gamed hosts contests between game-playing programs."""

__version__ = "0.3.0"
