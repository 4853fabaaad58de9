import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamed import games
from gamed.config import daemon_config
from gamed.util.user_file import BadFile
from tests.support.daemon import BIN, ROOT, gamed

CLEAN = "arenas:\n  gomoku:\n    listen: 7104\n    size: 10\n    guests: false\n"


@pytest.fixture
def load(tmp_path):
    def load(text):
        path = tmp_path / "config.yaml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return daemon_config.load(path)

    return load


def test_the_shipped_config_serves_every_game_on_loopback_and_is_what_init_writes(tmp_path):
    shipped = daemon_config.load(ROOT / "config.yaml")
    assert sorted(shipped.arenas) == games.names()
    assert all("interface=127.0.0.1" in endpoint for _, endpoint in shipped.endpoints())
    assert all(f"tcp:{a.game.port}:" in a.listen[0] for a in shipped.arenas.values())
    assert gamed("init", tmp_path).returncode == 0
    assert (tmp_path / "config.yaml").read_text() == (ROOT / "config.yaml").read_text()
    assert "exists" in gamed("init", tmp_path).stderr


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("10\n", "010\n").replace("false", "No"),
        CLEAN.replace("7104", '"7104"') + "web:\n",
        "---\n" + CLEAN.replace("size: 10", "<<: {size: 10}").rstrip(),
        CLEAN.replace(" ", "\u00a0"),
        CLEAN.replace(": ", "\u202f:\u3000"),
        CLEAN.replace("\n", "\u00a0# pasted\n"),
        "\u200b" + CLEAN.replace("false", "false\u200b\u00a0"),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(load, text):
    assert load(text).arenas == load(CLEAN).arenas


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "    sise: 3", ":6: arenas.gomoku.sise: unknown key; did you mean size?"),
        (CLEAN + "    size: 9", ":6: arenas.gomoku.size: is given twice, first on line 4"),
        (CLEAN + "    move_time: fast", "move_time: should be a duration such as 200ms"),
        (CLEAN + "    move_time: 0", "write none for no limit"),
        (CLEAN + "    grace: -1", "grace: should be a duration"),
        (CLEAN + "    length: 11", "a length of 11 doesn't fit"),
        (CLEAN + "\tlength: 5", ":6: a tab"),
        (CLEAN + "  blitz: {listen: 7104, game: gomoku}", "port 7104 is already that of gomoku"),
        (CLEAN + "  blitz: {listen: 1}", "needs the key game"),
        (CLEAN + "  blitz: {listen: 1, game: gomuko}", "did you mean gomoku?"),
        (CLEAN + "  sirpent: {}", "arenas.sirpent.listen: is missing"),
        (CLEAN + "web: {listen:7180}", "a colon and a space"),
        (CLEAN + "web: {listen: 70000}", "from 0 to 65535"),
        (CLEAN + "web: {listen: '0.0.0.0:80'}", "tcp:80:interface=0.0.0.0"),
        (CLEAN + "web: {listen: 'udp:80'}", "not a valid endpoint"),
        (CLEAN + "web: {listen: 'ssl:1:privateKey=k.pem'}", "k.pem: No such file"),
        (CLEAN + "limits: {line_lenght: 1MiB}", "did you mean line_length?"),
        (CLEAN + "webhooks: {allow: [mars]}", "webhooks.allow[0]"),
        (CLEAN.encode() + "# é".encode("cp1252"), "UTF-8"),
        (CLEAN + "data_dir: \u201cmy data\u201d", ":6: data_dir: is in curly quotes"),
        (CLEAN + "data_dir: !ENV ${DATA}", ":6: data_dir: YAML takes a word that begins with !"),
        (CLEAN + "data_dir: @data", ":6: put text that begins with a sign in quotes"),
        (CLEAN + 'data_dir: "C:\\Users"', ":6: a \\ in double quotes is an escape"),
        ('data_dir: "data\n' + CLEAN, ":1: a quote is never closed"),
        (CLEAN + "share:\n  - a\n    - b", ":7: share[0]: runs on into the next item"),
        (CLEAN + "limits: {connections: 2.000}", "limits.connections: write 2 or 2000"),
        ("web: {listen: 7180\n" + CLEAN, ":2: the bracket on line 1 needs"),
        (CLEAN + "webhooks:\n  allow: [10.0.0.0/8,, 10.1.0.0/16]", ":7: the bracket on line 7"),
        (CLEAN + "data_dir: 'Bob''s data", ":6: a quote is never closed"),
        (CLEAN + "data_dir: []", "data_dir: is not a valid path"),
        (CLEAN.replace("size: ", "size = "), ":4: should be a key, a colon, a space and a value"),
        (CLEAN.replace(" size", "size"), ":4: check that this line is indented like"),
        (f"```yaml\n{CLEAN}```", ":1: a ` can't stand here"),
        ("", "nothing to serve"),
        ("- a", "key: value"),
        ("a: &a [*a]", "refers to itself"),
    ],
)
def test_a_problem_names_the_file_the_key_and_the_cause(load, text, message):
    with pytest.raises(BadFile, match=r"config\.yaml") as error:
        load(text)
    assert message in str(error.value)


def test_a_value_keeps_what_is_inside_it(load, tmp_path):
    sections = load(CLEAN + "data_dir:\u00a0a\u3000b\u00a0\ndrain_time: 2.000").sections
    assert (sections.data_dir, sections.drain_time) == (tmp_path / "a\u3000b", 2)
    assert load(CLEAN + 'data_dir: "\u201ca\u201d"').sections.data_dir.name == "\u201ca\u201d"


def test_relative_paths_start_from_the_file(load, tmp_path):
    assert load(CLEAN).sections.data_dir == tmp_path / "data"
    assert str(tmp_path) in load(CLEAN + "web: {listen: 'unix:w.sock'}").sections.web.listen[0]


def test_twistd_and_check_report_all_problems_at_once(tmp_path):
    path = tmp_path / "config.yaml"
    path.write_text("wbe: {}\n" + CLEAN.replace("10\n", "1000\n") + "    rule: renjoo\n")
    command = [BIN / "twistd", "-n", "--pidfile=", "gamed", "-c", path]
    for done in gamed("check", "-c", path), subprocess.run(command, capture_output=True, text=True):
        assert (done.returncode, done.stdout) == (78, "")
        assert [line.split(": ")[1] for line in done.stderr.splitlines()] == [
            "wbe",
            "arenas.gomoku.size",
            "arenas.gomoku.rule",
        ]


PIECES = ["arenas", "gomoku", "sirpent", "listen", "web", "grid", "<<", ": ", "{", "}", "[", "]"]
PIECES += [", ", "\n", "  ", "1", "tcp:", "\\", "? ", "&a ", "*a", "~", "!!set ", "data_dir", "\0"]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_file_loads_or_is_refused_by_name(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.yaml"
    path.write_text(text)
    try:
        assert daemon_config.load(path).endpoints()
    except BadFile as error:
        assert str(error).startswith(str(path))
