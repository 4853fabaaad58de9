"""Matches, their clocks and their scheduling. Nothing here knows a game, socket or database.

Start with `match.py`, which has the one match loop. A player waits at a `table.py` of an
`arena.py`, and the `scheduler.py` starts its match. It then acts through a `seat.py`, whose
`clock.py` is kept fair by the `timekeeper.py`. What is stored of the match is its `record.py`.
"""
