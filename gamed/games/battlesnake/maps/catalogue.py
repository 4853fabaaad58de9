"""The maps that gamed has, by name."""

from pathlib import Path

from gamed.games.battlesnake.maps.fixed import ArcadeMaze, Bridges, FixedMap, Islands
from gamed.games.battlesnake.maps.layout import read_layout
from gamed.games.battlesnake.maps.standard import Empty, GameMap, HealingPools, Royale, SnailMode


def _with_layout(kind: type[FixedMap], name: str, summary: str) -> FixedMap:
    picture = Path(__file__).with_name("layouts") / f"{name}.txt"
    return kind(name, summary, read_layout(picture.read_text(encoding="utf-8")))


MAPS = {
    game_map.name: game_map
    for game_map in (
        GameMap("standard", "An open board, with food at random."),
        Empty("empty", "An open board, with no food."),
        Royale("royale", "A row or a column at one side turns to hazard every so many turns."),
        SnailMode("snail_mode", "Each tail leaves stacked hazards behind it, which fade."),
        HealingPools(
            "healing_pools", "A few hazards that go one by one. A negative damage makes them heal."
        ),
        _with_layout(
            ArcadeMaze, "arcade_maze", "A maze of hazards, meant for wrapped and a damage of 100."
        ),
        _with_layout(Islands, "hz_islands_bridges", "Four islands in hazard, joined by bridges."),
        _with_layout(
            Bridges, "hz_rivers_bridges", "Two rivers of hazard that cross, with bridges."
        ),
    )
}
