"""A file of openings may be gzipped, shuffled, and turned and mirrored."""

import gzip
import json
import sqlite3
from collections import Counter
from contextlib import closing
from random import Random

import pytest

from gamed.games.gomoku.game import GAME
from gamed.games.gomoku.settings import GomokuSettings
from gamed.tournaments import tournament_config
from tests.support.bots import run, write_tournament
from tests.support.daemon import gamed
from tests.support.hand_ins import HOUSES

LINES = [f"a2{letter}{number}" for letter in "defgh" for number in range(5, 10)]
PACKED = gzip.compress(b"h8i7\r\na1\r\n", mtime=0)


def chosen(folder, lines, numbers, seed=1, size=15, **keys):
    """The openings with these numbers, as a tournament would choose them."""
    (folder / "book.txt").write_text("\n".join(lines))
    openings = {"file": "book.txt", **keys}
    path = write_tournament(folder, HOUSES, openings=openings, settings={"size": size})
    config = tournament_config.load(path, [])
    return [config.opening(str(seed), number)["opening"] for number in numbers]


@pytest.mark.parametrize("count", [1, 2, 3, 25])
@pytest.mark.parametrize("first", [0, 10**9 + 7])
def test_a_shuffle_uses_up_the_book_before_it_repeats(tmp_path, count, first):
    lines, numbers = LINES[:count], range(first, first + 2 * count)
    shuffled = chosen(tmp_path, lines, numbers, order="random")
    assert sorted(shuffled[:count]) == sorted(chosen(tmp_path, lines, range(count)))
    assert shuffled[:count] == shuffled[count:]


def test_a_shuffle_follows_from_the_seed(tmp_path):
    first, again, other = (
        chosen(tmp_path, LINES, range(25), seed, order="random") for seed in (1, 1, 2)
    )
    assert first == again and other != first != chosen(tmp_path, LINES, range(25))


def test_every_order_is_about_as_likely(tmp_path):
    (tmp_path / "book.txt").write_text("a1\nb1\nc1\n")
    openings = GAME.openings({"file": "book.txt", "order": "random"}, tmp_path, GAME.settings(), [])
    orders = Counter(str([openings(n, Random(seed)) for n in range(2)]) for seed in range(300))
    assert len(orders) == 6 and min(orders.values()) > 30


def test_the_eight_symmetries_of_a_board_with_no_centre(tmp_path):
    images = chosen(tmp_path, ["a2c1"], range(9), size=6, symmetries=True)
    assert images[0] == images[8] == "0,1 2,0"
    others = ["0,4 2,5", "1,0 0,2", "1,5 0,3", "4,0 5,2", "4,5 5,3", "5,1 3,0", "5,4 3,5"]
    assert sorted(images[1:8]) == others


@pytest.mark.parametrize("order", ["sequential", "random"])
def test_every_line_comes_before_any_returns_and_no_position_repeats(tmp_path, order):
    # These have 1, 4, 2 and 8 different images. Each has its own number of stones.
    lines = ["h8", "h8h9", "g8h8i8", "a2d5e5f5"]
    openings = chosen(tmp_path, lines, range(30), order=order, symmetries=True)
    stones = [opening.split() for opening in openings]
    assert sorted(map(len, stones[:4])) == [1, 2, 3, 4]
    assert len({(frozenset(moves[::2]), frozenset(moves[1::2])) for moves in stones[:15]}) == 15
    assert openings[:15] == openings[15:]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({"order": "random"}, "file: is missing"),
        ({"file": "book.txt", "order": "shuffled"}, "order: should be 'sequential' or 'random'"),
        ({"file": "book.txt", "symetries": "true"}, "did you mean symmetries"),
        ({"file": "book.txt", "symmetries": "8"}, "symmetries: should be a valid boolean"),
        ({"file": "random"}, "random: No such file"),
        ({}, "such as {file: book.txt, order: random}"),
    ],
)
def test_a_wrong_key_is_named(tmp_path, value, message):
    with pytest.raises(ValueError, match=message):
        GAME.openings(value, tmp_path, GomokuSettings(), [])


def test_gamed_gomoku_reads_a_gzipped_file(tmp_path):
    (tmp_path / "book.txt.gz").write_bytes(PACKED)
    flags = ["--openings", "book.txt.gz", "--opening-number", 2, "--draw-after", 3]
    assert gamed("gomoku", "house", "house", *flags, cwd=tmp_path).stdout.startswith("Opening: 0,0")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("book.txt", PACKED, "is gzipped; unpack it, or give it a name that ends in .gz"),
        ("book.gz", b"h8i7\n", "isn't gzipped"),
        ("book.GZ", PACKED[:-9], "is a gzip file that was cut short"),
        ("book.gz", PACKED[:-8] + bytes(8), "is a damaged gzip file"),
        ("book.gz", PACKED[:10] + b"\xff" * 20, "is a damaged gzip file"),
        ("book.gz", gzip.compress(bytes(2**20)) * 4096, "is larger than 16 MiB when it is unpack"),
    ],
    ids=range(6),
)
def test_a_bad_gzip_file_is_refused_with_its_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=f"{name}: {message}"):
        GAME.openings(name, tmp_path, GomokuSettings(), [])


def test_a_book_in_its_own_order_keeps_the_hashes_that_released_versions_stored(tmp_path):
    (tmp_path / "book.txt").write_text("h8i7\na1\nc3d4e6\n")
    for value in "book.txt", {"file": "book.txt"}:
        run(write_tournament(tmp_path, HOUSES, openings=value, settings={"draw_after": 4}))
        with closing(sqlite3.connect(tmp_path / "cup-results/gamed.sqlite3")) as database:
            stored = json.dumps(database.execute("SELECT * FROM tournaments").fetchall())
        assert "f23aacc9955b7483be997173c45fcecd" in stored
        assert "37276a492f83102bbdfaa9c140a5973c" in stored


def test_a_shuffled_book_resumes_unless_a_line_has_changed(tmp_path):
    keys = {"openings": {"file": "book.txt", "order": "random"}, "settings": {"draw_after": 3}}
    (tmp_path / "book.txt").write_text("h8\n" * 3000)
    run(write_tournament(tmp_path, HOUSES, seed=1, **keys))
    path = write_tournament(tmp_path, HOUSES, matches_per_pairing=4, **keys)
    assert run(path)["matches"] == 4
    (tmp_path / "book.txt").write_text("h8\n" * 2999 + "a1\n")
    assert "openings has changed" in gamed("tournament", "run", path).stderr
