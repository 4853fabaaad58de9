"""Packing an entrant's files to travel."""

import hashlib
import io
import os
import tarfile
from pathlib import Path

from msgspec.structs import replace

from gamed.engines import reach
from gamed.engines.program import Program

# Where the loose files of a command are in the sandbox, on any machine.
_HOME = "/bot"


def pack(program: Program) -> tuple[Program, str, bytes]:
    """The program as it runs from its unpacked files, their name by content, and the files."""
    home, buffer = Path(program.home), io.BytesIO()

    def plain(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        if not program.owns(home / member.name) or member.isdev():
            return None
        member.mtime = member.uid = member.gid = 0
        member.uname = member.gname = ""
        member.mode &= 0o755
        return member

    with tarfile.open(fileobj=buffer, mode="w", dereference=not program.whole) as tar:
        if program.whole:
            tar.add(home, ".", filter=plain)
            moved = {}
        else:
            files = list(dict.fromkeys(reach.travelling(program)))
            top = os.path.commonpath([file.parent for file in files]) if files else home
            moved = {file: f"./{file.relative_to(top)}" for file in files}
            for file, name in moved.items():
                tar.add(file, name, filter=plain)

    def rewritten(at: int, word: str) -> str:
        key, equals, value = word.rpartition("=")
        path = Path(os.path.normpath(home / value))
        if program.whole and os.path.isabs(value) and path.is_relative_to(home):
            return f"{key}{equals}./{path.relative_to(home)}"
        if not at and os.sep in word and not path.is_relative_to(home) and path not in moved:
            return str(path)
        return f"{key}{equals}{moved[path]}" if path in moved and (at or os.sep in word) else word

    command = tuple(rewritten(at, word) for at, word in enumerate(program.command))
    data = buffer.getvalue()
    packed = replace(
        program, command=command, whole=True, home=program.home if program.whole else _HOME
    )
    return packed, f"gamed-{hashlib.sha256(data).hexdigest()[:32]}", data
