"""The players that a person names on the command line of `gamed try`, `play` or `rerun`."""
