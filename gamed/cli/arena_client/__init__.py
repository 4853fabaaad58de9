"""The player's end of an arena's port, for `gamed connect` and `gamed bot`.

It is built on asyncio and not on Twisted, because it must run on authors' Windows machines too.
There Twisted can't talk to a child process without a further package.
"""
