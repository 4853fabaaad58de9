"""The port of a real daemon, and the command."""

import json
import socket
import subprocess

import pytest

from tests.games.quidditch.teamsheets import ENDLESS, MATCH, RESULT_KEYS, large, team
from tests.support.daemon import ROOT, gamed, needs

CONFIG = {"arenas": {"quidditch": {"listen": 0, "start_delay": 0}}}
TEAMS = ROOT / "etc/teams"
DERBY = TEAMS / "derby.json"


def quidditch(*args, **options):
    return gamed("quidditch", "--team-file", *args, **options)


def test_the_port_and_the_command_print_the_same(serve):
    client = serve(CONFIG).connect("quidditch")
    flags = ["--seed", 0, "--use-weather", "--single-roles", "--collect-metadata"]
    options = "seed: 0, weather: true, single_roles: true, metadata: true"
    for runs in (1, 500):
        client.send(f"{{{options}, runs: {runs}, match:\n{DERBY.read_text()}}}")
        assert client.line() + "\n" == quidditch(DERBY, *flags, "--runs", runs).stdout


@needs("nc")
def test_a_file_piped_through_nc_is_answered_to_its_last_line(serve):
    requests = [
        DERBY.read_text(),
        json.dumps([large("A"), large("B")]),
        json.dumps({"match": MATCH, "runs": 5000}),
    ]
    command = ["nc", "-N", "127.0.0.1", str(serve(CONFIG).port("quidditch"))]
    done = subprocess.run(command, input="\n".join(requests), capture_output=True, text=True)
    first, second, third = map(json.loads, done.stdout.splitlines())
    assert set(first) == set(second) == RESULT_KEYS and third["runs"] == 5000


def test_a_team_waits_for_a_client_that_still_reads_and_not_for_one_that_has_gone(serve):
    daemon = serve(CONFIG)
    gone, reading, last = (daemon.connect("quidditch") for _ in range(3))
    gone.send({"team": team("Gone")})
    gone.close()
    for _ in range(2):  # By the second reply the daemon has read all that was sent before.
        last.send(MATCH)
        last.json()
    reading.send({"team": team("Ants")})
    reading.socket.shutdown(socket.SHUT_WR)
    last.send({"team": team("Bees")})
    [line] = reading.rest()
    assert json.loads(line) == last.json()
    assert set(json.loads(line)["score"]) == {"Ants", "Bees"}


def test_commentary_comes_before_the_same_result():
    *story, result = quidditch(DERBY, "--seed", 3, "--commentary").stdout.splitlines()
    assert result + "\n" == quidditch("-", "--seed", 3, input=DERBY.read_text()).stdout
    assert sum(line.startswith("Turn") for line in story) == json.loads(result)["game_turns"]


def test_two_files_of_one_team(tmp_path):
    saved = tmp_path / "notepad.json"
    text = json.dumps(team("Möwen"), indent=1, ensure_ascii=False)
    saved.write_text(text, "utf-8-sig", newline="\r\n")
    done = quidditch(saved, "--team-file", TEAMS / "kestrels.json", "--max-turns", 1)
    result = json.loads(done.stdout)
    assert list(result["score"]) == ["Möwen", "Moor Kestrels"] and result["game_turns"] == 1


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        (None, [], "teams.json: No such file"),
        (b'[\n{"Name": "M\xf6wen"}]', [], "teams.json: line 2: isn't text in UTF-8"),
        ([MATCH[0], team("B", 4)], [], "teams.json: [1].Chaser[2].base: should be from -2 to 3"),
        ({"match": ENDLESS, "runs": 2501}, [], "ask for at most 2,500 runs"),
        ({"team": MATCH[0]}, [], "holds one team"),
        (MATCH, ["--runs", 2, "--commentary"], "--commentary tells one match"),
    ],
    ids=range(6),
)
def test_the_command_explains_a_fault(tmp_path, content, flags, message):
    path = tmp_path / "teams.json"
    if content:
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    done = quidditch(path, *flags)
    assert done.returncode and not done.stdout
    assert message in done.stderr and "Traceback" not in done.stderr
