"""Tournaments, which use the daemon's own scheduler, match loop and store.

A tournament is read from a file (`tournament_config.py`), and its entrants are frozen, built and
tried (`enrolment.py`). Only that outcome (`stored.py`) and the matches are stored. The schedule and
the standings are always worked out from those two, by one of the `formats/`. So they don't depend
on the order in which matches ended, or on how often the tournament was resumed. `runner.py` plays
the matches that have no result yet, on one of the `executors/`.
"""
