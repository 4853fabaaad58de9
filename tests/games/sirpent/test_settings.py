import pytest

from gamed.config import daemon_config
from gamed.games.sirpent.settings import SirpentSettings
from gamed.util.user_file import BadFile


@pytest.fixture
def load(tmp_path):
    def load(keys):
        path = tmp_path / "config.yaml"
        path.write_text(f"arenas:\n  sirpent: {{listen: 7101, {keys}}}\n")
        return daemon_config.load(path).arenas["sirpent"].settings

    return load


def test_the_defaults(load):
    settings = load("")
    assert settings.grid.model_dump() == {"tiling": "hexagon", "radius": 25}
    assert (settings.seats(), settings.move_time, settings.max_rounds) == ((2, 10), 5, 1000)
    assert settings.requeue


@pytest.mark.parametrize(
    ("keys", "seats"),
    [("grid: {radius: 2}", 7), ("grid: {tiling: square, width: 4, height: 5}", 6)],
)
def test_a_small_grid_seats_fewer_by_default_and_its_record_can_be_read(load, keys, seats):
    settings = load(keys)
    assert settings.seats() == (2, seats)
    stored = settings.model_dump(mode="json")
    assert SirpentSettings.model_validate(stored).model_dump(mode="json") == stored


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("grid: {tiling: triangle}", "grid.tiling: should be 'hexagon' or 'square'"),
        ("grid: {radus: 3}", "did you mean radius"),
        ("grid: {radius: 0}", "grid.radius: should be greater"),
        ("grid: {radius: 100000}", "grid.radius: should be less"),
        ("grid: {width: 9, height: 9}", "need tiling: square"),
        ("grid: {tiling: square, width: 9}", "a width, a height and no radius"),
        ("grid: {tiling: square, width: 9, height: 9, radius: 4}", "no radius"),
        ("grid: {radius: 2}, max_players: 8", "max_players is 8, .* room for 7"),
        ("grid: {tiling: square, width: 3, height: 3}", "min_players is 2, .* room for 1"),
        ("min_players: 1", "min_players: should be greater"),
        ("min_players: 5, max_players: 4", r"min_players \(5\) is more than max_players \(4\)"),
        ("max_rounds: 0", "max_rounds: should be greater"),
    ],
)
def test_a_bad_value_is_explained(load, keys, message):
    with pytest.raises(BadFile, match=message):
        load(keys)
