"""The store, which keeps records, ladders, tournaments and accounts in SQLite.

Start with `store.py`, which follows a match from its end to its commit. The daemon reaches the
database through that module, and a command such as `gamed matches` through `database.py`.
"""
