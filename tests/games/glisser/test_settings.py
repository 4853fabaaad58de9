import pytest

from gamed.config import daemon_config
from gamed.games.glisser.settings import STANDARD_BOARDS
from gamed.util.user_file import BadFile
from tests.support.daemon import gamed


def write(tmp_path, *lines):
    path = tmp_path / "config.yaml"
    path.write_text("\n    ".join(["arenas:\n  glisser:", "listen: 7103", *lines]))
    return path


def load(tmp_path, *lines):
    return daemon_config.load(write(tmp_path, *lines)).arenas["glisser"].settings


def test_the_defaults(tmp_path):
    settings = load(tmp_path)
    assert (settings.seats(), settings.move_time, settings.max_turns) == ((2, 2), 30, 200)
    assert (settings.auto_join, settings.vocabulary, settings.requeue) == (10, "current", False)


def test_a_board_may_be_typed_over_several_lines(tmp_path):
    settings = load(tmp_path, "board: |", "  PA1GLD/", "  pd1gla/", "auto_join: none")
    assert (settings.board, settings.auto_join) == ("Pa1GLd/Pd1GLa", None)


def test_four_players(tmp_path):
    settings = load(tmp_path, f"board: {STANDARD_BOARDS[4]}", "players: 4")
    assert settings.seats() == (4, 4)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["players: 3"], "players: should be 2 or 4"),
        (["players: 3", "board: Pa1GLd/Pd1GLa"], "players: should be 2 or 4"),
        (["max_turns: 0"], "max_turns: should be greater than or equal to 1"),
        (["vocabulary: old"], "vocabulary: should be 'current' or 'draft'"),
        (["board: Pa1GLd/2GLa"], "board: has no piece of team D"),
        (["board: Pa1GLd/Pd2"], "board: has no goal for team D to score in"),
        (["board: PaGUd/GLaPd"], "board: leaves no team a legal move"),
        ([f"board: {STANDARD_BOARDS[4]}"], "board: has a piece of team B at x=0, y=1"),
        ([f"board: {STANDARD_BOARDS[2]}", "players: 4"], "board: has no piece of team C"),
        (["board: [Pa1GLd, Pd1GLa]"], "board: should be a valid string"),
    ],
)
def test_a_bad_setting_is_explained(tmp_path, lines, message):
    with pytest.raises(BadFile) as error:
        load(tmp_path, *lines)
    assert f"config.yaml:4: arenas.glisser.{message}" in str(error.value)


def test_gamed_check_points_into_a_bad_board(tmp_path):
    result = gamed("check", "-c", write(tmp_path, "board: Pa1GLd/Pd1Ga"))
    assert result.returncode == 78
    assert "config.yaml:4: arenas.glisser.board: can't read 'Ga' at x=2, y=1" in result.stderr
