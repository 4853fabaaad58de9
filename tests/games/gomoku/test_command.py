import shlex
import signal
import subprocess
import sys

import psutil
import pytest

from tests.support.daemon import BIN, PATIENCE, ROOT, eventually, gamed

STARTER = shlex.join([sys.executable, str(ROOT / "gamed/games/gomoku/starter.py")])
READ_UP_TO_TURN = "input(); print('OK bot'); input(); print('OK'); input(); "


def python(code):
    return shlex.join([sys.executable, "-uc", f"import os, subprocess, sys, time; {code}"])


def last_line(*args):
    done = gamed("gomoku", *args)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()[-1]


def has_exited(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_two_programs_play_to_the_end():
    assert last_line(STARTER, STARTER, "--size", 3, "--length", 3) == "Draw: the board is full"
    assert "wins (house): 5 in a row" in last_line("house", STARTER, "--seed", 1)


@pytest.mark.parametrize(
    ("code", "why"),
    [
        ("sys.exit(3)", "crashed: it exited with status 3"),
        (READ_UP_TO_TURN + "os.kill(os.getpid(), 11)", "crashed: it was killed by signal 11"),
        (READ_UP_TO_TURN + "os.close(1); time.sleep(99)", "crashed: it closed its output"),
        (READ_UP_TO_TURN + "subprocess.Popen(['sleep', '99'])", "crashed: it exited with status 0"),
        (READ_UP_TO_TURN + "print('OK 99 0', end='')", "illegal_move"),
        (READ_UP_TO_TURN + "time.sleep(99)", "timeout"),
        (
            READ_UP_TO_TURN + "[print('x' * 999, end='') for _ in iter(int, 1)]",
            "limits.line_length",
        ),
        (
            READ_UP_TO_TURN + "sys.stderr.write('x' * 9**7); print('/quit'); input()",
            "its line was: /quit",
        ),
    ],
    ids=range(8),
)
def test_a_faulty_program_loses_with_its_reason(code, why):
    limit = ["--move-time", "200ms"] if why == "timeout" else []
    line = last_line(python(code), "house", *limit)
    assert line.startswith("WHITE wins") and why in line


def test_the_end_of_stderr_is_shown_as_text():
    done = gamed("gomoku", "house", python("sys.exit('\\x1b[2J no book')"))
    assert "    \\x1b[2J no book\nBLACK wins" in done.stdout


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["nothing-of-the-kind", "house"], "no program called nothing-of-the-kind"),
        ([__file__, "house"], "isn't executable"),
        (["house", "house", "--total-time", "soon"], "--total-time should be a duration"),
    ],
)
def test_a_bad_command_is_an_error_and_no_result(args, message):
    done = gamed("gomoku", *args)
    assert done.returncode and message in done.stderr and not done.stdout


@pytest.mark.parametrize("ending", [None, signal.SIGINT, signal.SIGKILL])
def test_no_engine_or_child_outlives_the_match(tmp_path, spawn, ending):
    pids = tmp_path / "pids"
    code = (
        "kids = [subprocess.Popen(['sleep', '99'], start_new_session=new).pid for new in (0, 1)]; "
        f"print(os.getpid(), *kids, file=open({str(pids)!r}, 'w'), flush=True); "
        f"{READ_UP_TO_TURN}{'' if ending else 'print(0); '}time.sleep(99)"
    )
    command = spawn(BIN / "gamed", "gomoku", python(code), "house", stdout=subprocess.DEVNULL)
    eventually(lambda: pids.exists() and pids.read_text().endswith("\n"))
    if ending:
        command.send_signal(ending)
    command.wait(PATIENCE)
    assert eventually(lambda: all(has_exited(int(pid)) for pid in pids.read_text().split()))
