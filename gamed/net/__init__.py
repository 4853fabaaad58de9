"""Sockets, line protocols and webhook calls. Nothing here knows a game.

A game's protocol is a `LinePlayer` (`player.py`), which is a `LineProtocol` (`lines.py`), which is
Twisted's `LineReceiver`.
"""
