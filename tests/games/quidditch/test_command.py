"""The `gamed quidditch` command."""

import json

import pytest
from click.testing import CliRunner

from gamed.games.quidditch.command import command
from tests.games.quidditch.teamsheets import ENDLESS, MATCH, team
from tests.support.daemon import ROOT, gamed

TEAMS = ROOT / "etc/teams"
DERBY = TEAMS / "derby.json"


def quidditch(*args, **options):
    return gamed("quidditch", "--team-file", *args, **options)


def quidditch_in_process(*args):
    """This is for uses that play no single match, and so need no reactor."""
    return CliRunner().invoke(command, ["--team-file", *map(str, args)], catch_exceptions=False)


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
def test_the_command_explains_a_problem(tmp_path, content, flags, message):
    path = tmp_path / "teams.json"
    if content:
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    done = quidditch_in_process(path, *flags)
    assert done.exit_code and not done.stdout
    assert message in done.stderr and "Traceback" not in done.stderr


def test_a_flag_overrides_the_file_and_leaves_its_other_options(tmp_path):
    def forecast(options, *flags):
        path = tmp_path / "teams.json"
        path.write_text(json.dumps({"match": MATCH} | options))
        return json.loads(quidditch_in_process(path, *flags).stdout)

    wanted = {"weather": True, "single_roles": True, "seed": 0, "runs": 50}
    overridden = wanted | {"weather": False, "seed": 9, "runs": 2}
    assert forecast(overridden, "--use-weather", "--seed", 0, "--runs", 50) == forecast(wanted)
