"""Which items of a folder or a platform's download are entrants, and what each is called."""

import unicodedata

import pytest

from gamed.util.user_file import BadFile
from tests.support.hand_ins import files_of, load_class, outcomes, tarred, zipped

PROJECT = zipped({"p/bot.py": "", "__MACOSX/p/._bot.py": "", "p/.DS_Store": "", "p/.git/x": ""})
PLAYER = "public class Player { public static void main(String[] a) {} }"


def students(config):
    return [(one.name, one.student_id, one.late) for one in config.entrants if not one.house]


def packed_as(form, files):
    """The same items as a folder, or as an archive with or without a folder around them."""
    wrapped = {f"bots/{name}": content for name, content in files.items()}
    return {
        "folder": (wrapped, "bots"),
        "zip": ({"all.zip": zipped(files)}, "all.zip"),
        "zip of the folder": ({"all.zip": zipped(wrapped | {"__MACOSX/x": ""})}, "all.zip"),
        "tar.gz": ({"all.tgz": tarred(wrapped)}, "all.tgz"),
    }[form]


@pytest.fixture(params=["folder", "zip", "zip of the folder", "tar.gz"])
def load(request, tmp_path):
    def load_items(files):
        written, source = packed_as(request.param, files)
        return load_class(tmp_path, written, entrants_from=source)

    return load_items


def test_every_item_is_an_entrant_or_is_named_as_skipped(load):
    config = load(
        {
            "ann/bot.py": "",
            "ann.zip": PROJECT,
            "bob.ZIP": PROJECT,
            "cy.tar.gz": tarred({"./cy/bot.py": ""}),
            "di.py": "",
            "di.zip": PROJECT,
            "ed.7z": "7z",
            "flo": "#!/bin/sh\n",
            "README.md": "",
            "LICENSE": "",
            ".hidden.py": "",
            "__old/bot.py": "",
        }
    )
    found = outcomes(config)
    assert list(found) == ["ann", "bob", "cy", "di", "di (2)", "ed", "flo"]
    assert {found[name] for name in ("ann", "bob", "cy", "di (2)")} == {"python3 bot.py"}
    assert "ed.7z is a kind of archive that gamed can't open" in found["ed"]
    assert files_of(config.entrants[3]) == ["bot.py"]
    assert config.notes == [
        "Skipped: LICENSE (no program)",
        "Skipped: README.md (no program)",
        "Skipped: __old (its name begins with __)",
        "Skipped: ann.zip (there is a folder of that name)",
    ]


def test_a_download_from_moodle(load):
    config = load(
        {
            "Ann Lee_1010_assignsubmission_file/p.zip": PROJECT,
            "Ann Lee_1010_assignsubmission_file/report.pdf": "",
            "Ann Lee_102_assignsubmission_file_/bot.py": "",
            "Ann Lee_102_assignsubmission_file_/bot.yaml": "name: The Best",
            "Ann Lee_102_assignsubmission_onlinetext_/onlinetext.html": "",
            "Li_Na 李娜_7_assignsubmission_file_bot.py": "import my_ai",
            "Li_Na 李娜_7_assignsubmission_file_my_ai.py": "",
            "Only Text_8_assignsubmission_onlinetext/onlinetext.html": "",
            unicodedata.normalize("NFD", "Zoë_9_assignsubmission_file_bot.py"): "",
        }
    )
    assert students(config) == [
        ("Ann Lee (2)", "1010", None),
        ("Ann Lee", "102", None),
        ("Li_Na 李娜", "7", None),
        ("Only Text", "8", None),
        ("Zoë", "9", None),
    ]
    assert files_of(config.entrants[4]) == ["bot.py", "my_ai.py"]
    assert config.notes == ["Read as a download from Moodle."]
    assert "typed into the platform" in outcomes(config)["Only Text"]


def test_a_download_from_canvas(load):
    config = load(
        {
            "leeann_201_9001_p.zip": PROJECT,
            "leeann_201_9002_screenshot.png": "",
            "ngo_300_10_bot-1.py": "new",
            "ngo_300_11_part-2.txt": "",
            "ngo_300_9_bot.py": "old",
            "parkjo_LATE_202_9003_Player-2.java": PLAYER,
            "roy_203_5_p.tar-1.gz": tarred({"bot.py": ""}),
            "wu_LATE_204_link.html": "",
        }
    )
    assert students(config) == [
        ("leeann", "201", False),
        ("ngo", "300", False),
        ("parkjo", "202", True),
        ("roy", "203", False),
        ("wu", "204", True),
    ]
    _, ngo, parkjo, roy, wu = config.entrants[2:]
    assert files_of(ngo) == ["bot.py", "part-2.txt", "part.txt"]
    assert (ngo.program.originals / "bot.py").read_text() == "new"
    assert (files_of(parkjo), files_of(roy)) == (["Player.java"], ["bot.py"]) and wu.problem


@pytest.mark.parametrize(
    "names",
    [
        ["ann", "bot_2026_12_31"],
        ["ann_2026_10_15", "bob_2026_10_16", "group_1_2026_bot"],
        ["ann_2026_1_bot", "bob_2026_2_bot"],
        ["hw_3_1001_ann", "hw_3_1002_bob"],
    ],
    ids=" ".join,
)
def test_files_with_numbers_in_their_names_are_no_download(load, names):
    config = load({f"{name}.py": "" for name in names})
    assert students(config) == [(name, None, None) for name in names]


def test_a_student_whose_name_canvas_left_out_is_not_named_by_their_id(load):
    again = "_206_8_ai-0a1b2c3d-0000-4000-8000-0123456789ab.py"
    config = load({"_206_7_bot.py": "import ai", again: "", "wu_207_9_bot.py.txt": ""})
    assert students(config) == [("unnamed", "206", False), ("wu", "207", False)]
    assert [files_of(one) for one in config.entrants[2:]] == [["ai.py", "bot.py"], ["bot.py"]]


def test_one_odd_name_does_not_change_how_a_download_is_read(load):
    config = load({"lee_201_1_bot.py": "", "ray_204_2_Ray_7_assignsubmission_file_bot.py": ""})
    assert students(config) == [("lee", "201", False), ("ray", "204", False)]


def test_links_that_lead_nowhere_stop_nothing(tmp_path):
    (tmp_path / "bots").mkdir()
    for name in ("loop", "round.py"):
        (tmp_path / "bots" / name).symlink_to(name)
    assert outcomes(load_class(tmp_path, {"bots/ann.py": ""}))["ann"] == "python3 ann.py"


def test_a_bot_file_cannot_take_the_name_of_another_hand_in(load):
    config = load({"Zed.py": "", "b/bot.py": "", "b/bot.yaml": "name: Zed"})
    assert outcomes(config) == {"Zed": "python3 Zed.py", "b": "python3 bot.py"}


def test_a_student_named_as_a_listed_entrant_stops_nothing(load):
    config = load({"House 1_5_assignsubmission_file/bot.py": ""})
    assert students(config) == [("House 1 (2)", "5", None)]


@pytest.mark.parametrize(
    ("source", "content", "message"),
    [
        ("all.zip", b"PK but cut short", "all.zip is damaged"),
        ("all.rar", b"Rar!", "should be a folder, or a zip or tar.gz file"),
        ("all.zip", zipped({"README.md": ""}), "holds no hand-ins. Skipped: README.md"),
    ],
    ids=["damaged", "rar", "empty"],
)
def test_a_download_that_cannot_be_used_is_an_error(tmp_path, source, content, message):
    with pytest.raises(BadFile, match=message):
        load_class(tmp_path, {source: content}, entrants_from=source)


def test_the_results_and_the_tournaments_own_file_are_never_hand_ins(tmp_path):
    config = load_class(tmp_path, {"ann.py": "", "cup-results/x.py": ""}, entrants_from=".")
    assert (list(outcomes(config)), config.notes) == (["ann"], [])


def test_a_dir_that_holds_the_tournament_is_refused_even_if_it_would_be_unpacked(tmp_path):
    with pytest.raises(BadFile, match="me could read the config"):
        entrants = [{"name": "me", "dir": "."}, {"name": "house", "house": True}]
        load_class(tmp_path, {"bot.py": ""}, entrants=entrants, entrants_from=None)
