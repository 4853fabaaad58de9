import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamed.games.quidditch.request import parse_request, parse_request_in_steps
from gamed.games.quidditch.teams import check_team, example_teams, read_team
from tests.games.quidditch.teamsheets import MATCH, large, team
from tests.support.daemon import ROOT

CLEAN = json.dumps(MATCH, indent=1)


def with_chaser(text):
    """A match whose guests have this as their third Chaser."""
    guests = team("Bats", Chaser=[{"base": 0}, {"base": 0}, "HERE"])
    return json.dumps([MATCH[0], guests]).replace('"HERE"', text)


def with_options(text):
    return f'{{"match": {json.dumps(MATCH)}, {text}}}'


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", ' // "a": {[\n'),
        CLEAN.replace(":", " /* base: */ :"),
        re.sub(r"(?<=[\d}])\n", ",\n", CLEAN),
        re.sub(r'"(\w+)":', lambda key: f"{key[1].upper()}:", CLEAN),
        CLEAN.replace('"', "'").replace(" ", "\u00a0"),
        CLEAN.replace(": 1", ": +1").replace(": 2", ": 2.0"),
        CLEAN.replace(": 1", ': "1"'),
        CLEAN.replace('"base"', '"mod": 0, "temp": 0, "streak": 0, "name": null, "base"'),
        f'{{"MATCH": {CLEAN}, "seed": null}}',
    ],
    ids=range(10),
)
def test_a_match_is_read_however_it_is_typed(text):
    assert parse_request(text) == parse_request(CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (with_chaser('{"base": 4}'), "[1].Chaser[2].base: should be from -2 to 3 (it is '4')"),
        (with_chaser('{"BASE": -3}'), "[1].Chaser[2].base: should be from -2 to 3"),
        (with_chaser("{}"), "[1].Chaser[2].base: is missing"),
        (with_chaser('{"base": true}'), "[1].Chaser[2].base: should be a number"),
        (with_chaser('{"base": 1.5}'), "[1].Chaser[2].base: should be a valid integer"),
        (with_chaser('{"base": NaN}'), "[1].Chaser[2].base: should be a finite number"),
        (with_chaser('{"base": 0, "mod": -Infinity}'), "[1].Chaser[2].mod: should be a finite"),
        (with_chaser('{"base": 0, "temp": 99999999999999999999}'), "[2].temp: should be less"),
        (with_chaser('{"base": 1e999}'), "line 1: a number is mistyped or too large"),
        (with_chaser('{"base": 0, "tmp": 1}'), "[2].tmp: unknown key; did you mean temp?"),
        (with_chaser('{"base": 0, "Name": 7}'), "[1].Chaser[2].Name: should be a valid string"),
        (with_chaser('{"base": 0,\n"base": 1}'), "line 2: the key base is given twice"),
        (with_chaser("{base: 0, 'B\\u0061se': 1}"), "line 1: the key Base is given twice"),
        (with_chaser("2"), "[1].Chaser[2]: should be an object"),
        (with_chaser("{\n\u201cbase\u201d: 1}"), "line 2: a curly quote"),
        (with_chaser('{"base": 1\r\n\r\n"mod": 1}'), "line 3: expected a comma"),
        (with_chaser('{"base": \u22121}'), "line 1: a long dash; type a plain minus"),
        (with_chaser('{"base"\uff1a1}'), "line 1: a full-width comma or colon"),
        (f"```json\n{CLEAN}\n```", "line 1: delete the lines of ```"),
        (with_chaser('{"base": 1 # good\n}'), "line 1: a comment begins with //"),
        (with_chaser('\n{"Name": "x,\n"base": 1}'), "line 2: a string has no closing quote"),
        (json.dumps([MATCH[0], team("B", Beater=[])]), "[1].Beater: should be a list of at least"),
        (json.dumps([team("B", Keeper=[{"base": 0}]), MATCH[0]]), "[0].Keeper: should be an obj"),
        (json.dumps([team(" \0"), MATCH[0]]), "[0].Name: needs 1 to 64 printable characters"),
        (json.dumps([team("A"), team("A\t")]), "[1].Name: both teams have the name A"),
        (json.dumps([{"Name": "A"}, MATCH[0]]), "[0].Seeker: is missing"),
        (json.dumps([*MATCH, team("C")]), "a match is a list of two teams, and this one has 3"),
        (json.dumps({"match": [MATCH[0], team("B", 9)]}), "match[1].Keeper.base: should be from"),
        (json.dumps({"team": team("B", 9)}), "team.Seeker.base: should be from"),
        (json.dumps({"team": MATCH[0], "seed": 1}), "seed: unknown key"),
        (json.dumps(MATCH[0]), "this is a team on its own"),
        (with_options('"wether": true'), "wether: unknown key; did you mean weather?"),
        (with_options('"weather": -1'), "weather: should be a valid boolean"),
        (with_options('"runs": 0'), "runs: should be greater than or equal to 1"),
        (with_options('"runs": 100001'), "runs: should be less than or equal to 100000"),
        (with_options('"runs": true'), "runs: should be a number"),
        (with_options('"seed": -1'), "seed: should be greater than or equal to 0"),
        (with_options('"seed": 1e17'), "seed: is too large to be written with a point"),
        (CLEAN + "\n\n]", f"line {CLEAN.count(chr(10)) + 3}: there is more after the end"),
        ("[" * 100_000, "nested more than 32 deep (limits.json_depth)"),
        ("[/* to do", "a /* is never closed"),
        ("{a: 1", "a { is never closed"),
        ("[1,, 2]", "line 1: there is a comma too many, at: , 2]"),
        ("[{a: 1}, // a: {\n , 2]", "line 2: there is a comma too many"),
        ("{a: [1, 2], 3: 4}", "expected a key, at: 3: 4}"),
        ("{'a' 1}", "expected a colon after the key"),
        ("[{}, {a: 1]", "expected a comma or the matching bracket"),
        ("{a: [{}, yes]}", "expected a list, an object, a number"),
        ('["a, {\\u12"]', "expected a list, an object, a number"),
        ("// nothing", "there is nothing here"),
        ("42", "expected a list of two teams"),
        ("{}", "expected a list of two teams"),
    ],
    ids=lambda value: value[:24],
)
def test_a_problem_is_given_with_its_line_or_path(text, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        parse_request(text)


def test_up_to_ten_problems_are_given_at_once():
    with pytest.raises(ValueError) as caught:
        parse_request(json.dumps([team("A", 7), team("B", 7)]))
    assert len(str(caught.value).splitlines()) == 10


def test_a_syntax_error_late_in_a_large_request_is_explained_in_many_steps():
    steps = 0
    with pytest.raises(ValueError, match="expected a comma"):
        for _ in parse_request_in_steps(json.dumps([large("A"), large("B")])[:-1] + "x"):
            steps += 1
    assert steps > 30


def test_a_seed_keeps_all_its_bits_as_a_number_or_a_string():
    seed = 2**128 - 1
    assert parse_request(with_options(f'"seed": {seed}')).seed == seed
    assert parse_request(with_options(f'"seed": "{seed}"')).seed == seed


def test_only_a_seeker_has_a_streak():
    member = {"base": 0, "streak": 3}
    checked = check_team(team("A", Keeper=member, Seeker=member))
    assert "streak" not in checked["Keeper"] and checked["Seeker"]["streak"] == 3


def test_members_of_one_name_get_unique_names():
    names_wanted = ["Ace", "Ace", "Ace_", "Ace", "Ace", "Keeper", ""]
    checked = check_team(team("A", Chaser=[{"Name": name, "base": 0} for name in names_wanted]))
    names = [member["Name"] for member in (*checked["Chaser"], checked["Keeper"])]
    assert names == ["Ace", "Ace__", "Ace_", "Ace___", "Ace_4", "Keeper", "Chaser6", "Keeper_"]
    assert check_team(checked) == checked


def test_many_members_of_one_name_are_numbered_in_order():
    checked = check_team(team("A", Chaser=[{"Name": "Ace", "base": 0}] * 100))
    assert [member["Name"] for member in checked["Chaser"][4:]] == [
        f"Ace_{number}" for number in range(4, 100)
    ]


def test_a_large_request_is_read_in_many_steps():
    assert len(list(parse_request_in_steps(json.dumps([large("A"), large("B")])))) > 80


def test_the_shipped_teams_are_valid():
    assert len({example["Name"] for example in example_teams()}) == 4
    assert read_team(ROOT / "etc/teams/otters.json")["Name"] == "River Otters"


keys = st.sampled_from(["match", "team", "Name", "Chaser", "Beater", "Keeper", "Seeker", "base"])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys | st.text(max_size=2), inner),
    max_leaves=8,
)


@given(keys, values, st.text("[]{}\"'\\/*:,a1 \n", max_size=12))
def test_any_bad_input_raises_a_value_error_that_can_be_encoded(key, value, junk):
    for text in (junk, json.dumps(value), json.dumps([team("A") | {key: value}, MATCH[0]])):
        try:
            assert len(parse_request(text).teams) == 2
        except ValueError as error:
            assert type(error) is ValueError and str(error).encode()


def test_teams_may_come_as_the_texts_of_one_file_or_two():
    expected = parse_request(with_options('"runs": 5'))
    for files in ([CLEAN], [f"// A team :-[\n{json.dumps(one)}" for one in MATCH]):
        assert parse_request(json.dumps({"files": files, "runs": 5})) == expected


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([json.dumps(MATCH[0]), "{\n\n a: 1 b: 2}"], "files[1]: line 3: expected a comma"),
        ([json.dumps(MATCH[0])], "files[0]: a match is a list of two teams"),
        ([json.dumps(MATCH[0])] * 2, "files[1].Name: both teams have the name"),
        (MATCH, "files[0]: "),
        ([], "files: "),
    ],
)
def test_a_problem_in_such_a_text_says_which_it_is_in(files, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        parse_request(json.dumps({"files": files}))
