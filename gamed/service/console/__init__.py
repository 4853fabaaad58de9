"""The console, through which the operator inspects and controls a running daemon.

It is a line protocol, for use by telnet or through `gamed ctl`. To add a command, write a function
in one of the `*_commands.py` modules, and list it in that module's `COMMANDS`.
"""
