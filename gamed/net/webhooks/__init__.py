"""Players that are web servers, for any game.

A game describes its calls once (`calls.py`). `player.py` makes them over HTTP, after `guard.py` has
checked the URL. `line.py` makes the same calls as JSON lines, on the game's port.
"""
