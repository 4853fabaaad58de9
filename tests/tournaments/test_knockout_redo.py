from click.testing import CliRunner
from pytest_twisted import ensureDeferred

from gamed.cli.verify import verify_command
from tests.support.bots import stored
from tests.support.tournaments import run_cup, write_cup


@ensureDeferred
async def test_matches_that_leave_the_bracket_are_replaced_and_count_again_if_they_return(tmp_path):
    path, data = write_cup(tmp_path, "abcd", format="knockout"), tmp_path / "data"

    def finals_of_a():
        """Whether each final of a v b is replaced. Every match must be replaced or counted."""
        matches = stored(data)
        assert all(match["replaced"] != match["counted"] for match in matches)
        assert CliRunner().invoke(verify_command, ["--data-dir", str(data)]).exit_code == 0
        finals = (m for m in matches if {player["name"] for player in m["players"]} == {"a", "b"})
        return {match["replaced"] for match in finals}

    await run_cup(path, broken=["c", "d"])
    assert finals_of_a() == {False}
    await run_cup(path, redo=["d"], broken=["a", "c"])
    assert finals_of_a() == {True}
    await run_cup(path, redo=["d"], broken=["c", "d"])
    assert finals_of_a() == {False}
