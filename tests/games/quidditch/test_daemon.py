"""Quidditch's port on a real daemon."""

import json
import socket
import subprocess

from tests.games.quidditch.teamsheets import MATCH, RESULT_KEYS, large, team
from tests.support.daemon import ROOT, gamed, needs

CONFIG = {"arenas": {"quidditch": {"listen": 0, "start_delay": 0}}}
DERBY = ROOT / "etc/teams/derby.json"


def test_the_port_and_the_command_print_the_same(serve):
    client = serve(CONFIG).connect("quidditch")
    flags = ["--seed", 0, "--use-weather", "--single-roles", "--collect-metadata"]
    options = "seed: 0, weather: true, single_roles: true, metadata: true"
    for runs in (1, 500):
        client.send(f"{{{options}, runs: {runs}, match:\n{DERBY.read_text()}}}")
        assert (
            client.line() + "\n"
            == gamed("quidditch", "--team-file", DERBY, *flags, "--runs", runs).stdout
        )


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
