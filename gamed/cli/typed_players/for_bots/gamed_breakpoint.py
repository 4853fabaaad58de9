"""Makes `breakpoint()` work in a Python bot whose stdin and stdout carry its game's protocol.

gamed puts this folder on the bot's PYTHONPATH, and names `set_trace` in PYTHONBREAKPOINT. So this
runs in the bot's own Python, which may be older than gamed's, and imports nothing of gamed.
"""

import os
import pdb
import sys

# gamed passes on its own stdin and stdout under these two descriptors.
_input, _output = map(int, os.environ["GAMED_TERMINAL"].split())
_keyboard = open(_input, closefd=False)  # noqa: SIM115 (every breakpoint reads from it)
_screen = open(_output, "w", buffering=1, closefd=False)  # noqa: SIM115


def set_trace(*, header: str = "") -> None:
    debugger = pdb.Pdb(stdin=_keyboard, stdout=_screen, nosigint=True)
    if header:
        debugger.message(header)
    debugger.set_trace(sys._getframe(1))
