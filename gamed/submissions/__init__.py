"""Taking submissions for a tournament: sign-up, uploads, checks, challenges and the deadline.

A file goes from `inbox.py` into the store, is unpacked and frozen by `versions.py`, and is built
and played once by `checks.py`. If it passes, it is its author's version in the tournament's
`Roster`, which the ladder and the marks read. `contest.py` holds these parts, and closes at the
deadline.
"""
