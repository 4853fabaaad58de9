"""The commands that authors need work with the modules and functions that Windows has.

This hides the rest on Linux. It can't show how Windows itself behaves.
"""

import subprocess
import sys

from gamed.cli import main
from tests.support.courses import CODE, Course
from tests.support.daemon import PATIENCE, ROOT, eventually, needs
from tests.support.games import gomoku_config

HIDE_UNIX = """
import asyncio, os, signal, socket, subprocess, sys
for module in "fcntl grp pwd resource termios tty pty syslog crypt readline twisted psutil".split():
    sys.modules[module] = None
for name in "fork killpg getuid geteuid setsid getpgid register_at_fork O_NOFOLLOW mkfifo".split():
    delattr(os, name)
for name in "SIGHUP SIGKILL SIGSTOP SIGCONT SIGUSR1 SIGALRM SIGPIPE".split():
    delattr(signal, name)
"""
ANYWHERE = {"starter", "connect", "signup", "submit", "log"}


def run(code, *arguments, **options):
    command = [sys.executable, "-c", HIDE_UNIX + code, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, **options)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def gamed(*arguments, **options):
    return run("from gamed.cli import main; main(prog_name='gamed')", *arguments, **options)


def test_the_library_works():
    code = (
        "from gamed import envs, games, positions\n"
        "for game in games.folders_with('library.py'): envs.env(game).reset(); print(game)"
    )
    assert len(run(code).stdout.split()) == 5


def test_help_lists_every_command_and_the_others_say_what_they_need():
    names = main.list_commands(None)
    listed = [line.split()[0] for line in gamed("--help").stdout.splitlines() if line[2:3].strip()]
    assert set(names) <= set(listed)
    code = (
        "from click.testing import CliRunner; from gamed.cli import main\n"
        "for name in sys.argv[1:]: print(CliRunner().invoke(main, [name, 'x']).output, end='')"
    )
    others = sorted(set(names) - ANYWHERE)
    expected = [f"Error: gamed {name} needs Linux, macOS or WSL" for name in others]
    assert run(code, *others).stdout.splitlines() == expected


def test_a_starter_connects_and_plays(serve, tmp_path):
    daemon = serve(gomoku_config(house_after=0))
    source = gamed("starter", "gomoku").stdout
    assert source == (ROOT / "gamed/games/gomoku/starter.py").read_text()
    (tmp_path / "bot.py").write_text(source)
    bot = [sys.executable, tmp_path / "bot.py"]
    assert gamed("connect", daemon.address("gomoku"), "--once", "--", *bot).returncode == 0
    assert daemon.get("/api/matches")["matches"][0]["turns"] >= 9


@needs("bwrap")
def test_an_author_signs_up_submits_and_reads_a_log(serve, tmp_path):
    course = Course(serve, tmp_path)
    page = f"{course.daemon.address('web')}/tournament/course"
    (tmp_path / "bot").mkdir()
    (tmp_path / "bot" / "bot.py").write_text(gamed("starter", "gomoku").stdout)
    token = ["--token-file", "token.txt"]
    gamed("signup", page, "ann", "--join-code", CODE, *token, cwd=tmp_path)
    assert "Version 1 is playing" in gamed("submit", page, "bot", *token, cwd=tmp_path).stdout
    assert eventually(lambda: "TURN" in gamed("log", page, *token, cwd=tmp_path).stdout)
