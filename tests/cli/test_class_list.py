import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamed.cli.class_list import read_students
from gamed.util.user_file import BadFile
from tests.support.dumps import run
from tests.support.games import gomoku_config


def names_in(folder, text, column=None):
    path = folder / "class.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return list(read_students(path, column))


@pytest.mark.parametrize(
    "text",
    [
        "name,group\nRed Fox,1\nÉlan Vital,2\n",
        "Red Fox\nÉlan Vital",
        "Red Fox,,\nÉlan Vital,,",
        "Students\nRed Fox\nÉlan Vital",
        "Team,Student,First name,Last name\nx,1,Red,Fox\ny,2,Élan,Vital",
        "\ufeffGroup;Name\r\n1;Red Fox\r\n;\r\n2; Élan\u00a0Vital \r\n",
        'Class list, spring\n\n"id"\t"Full Name"\n1\t"Red Fox"\n2\t"Élan Vital"\nTotal\t\n',
        "sep=;\nLast name;First name\nFox;Red\nVital;E\u0301lan\n",
        "Red Fox\n\nÉlan Vital\n",
        "Red Fox\u2028Élan Vital",
        ";Red Fox\n;Élan Vital",
        "1. Red Fox\n2. Élan Vital",
        "Class 7B\nStudents\nRed Fox\nÉlan Vital",
        "Team,Student name\nx,Red Fox\ny,Élan Vital",
        "Names,Team\nRed Fox,x\nÉlan Vital,y",
        "Red Fox\nÉlan Vital\n2 students",
        "Red Fox\n*****\nÉlan Vital\nTotal: 2 students",
        "name;note\nRed Fox;a, b, c\nÉlan Vital;x",
        'name,languages\nRed Fox,"C;Go;Rust"\nÉlan Vital,x',
        "Class 9, room 4, upstairs\nname;id\nRed Fox;1\nÉlan Vital;2",
        "Students\nName\nRed Fox\nÉlan Vital",
        "Students,\nid,name\n1,Red Fox\n2,Élan Vital",
        "Name:,CS101\n,\nid,name\n1,Red Fox\n2,Élan Vital",
        "name,role\nRed Fox,student\nÉlan Vital,player",
        "Name,First name\nRed Fox,Red\nÉlan Vital,Élan",
        "team,name\nTotal,Red Fox\nx,Élan Vital\nTotal,2",
        "Name,Mark\nRed Fox,1\nÉlan Vital,2\nOverall average,1.5",
    ],
)
def test_a_list_as_people_save_it(tmp_path, text):
    assert names_in(tmp_path, text) == ["Red Fox", "Élan Vital"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name\nRed\nred\n", "class.csv:3: red is on line 2 too"),
        ("name,group\n,1\n", "class.csv:2: a name needs"),
        ("name,group\nFox, Red,1\n", "more cells than the heading"),
        ("who,group\nRed,1\n", "--column"),
        ('name\n"Red\nBlue\n', "a quote is out of place"),
        ("name\nÉlan\n".encode("cp1252"), "CSV UTF-8"),
        ("name\nRed\n".encode("utf-16-le"), "CSV UTF-8"),
        ("Team,Student\na,b\n", "Team or Student; pick one"),
        ("id,email\n1,red@example.org\n", "names are public"),
        ("Nom,Prénom,Team\nFox,Red,x\n", "split between Nom and Prénom"),
        ("Name,Forename\nFox,Red\n", "split between Name and Forename"),
        ("Red|1\nBlue|2\n", "other markup"),
        ("Period 3\nRed\nBlue\n", "'Period 3' looks like a title"),
        ("name\n", "has no names"),
        ("", "has no names"),
        ("Bright sparks\n\nRed\nBlue\n", "class.csv:1: 'Bright sparks' looks like a title"),
        ("Bright sparks,\n,\nRed,\nBlue,\n", "'Bright sparks' looks like a title"),
        ("Bright sparks\n======\nRed\nBlue\n", "'Bright sparks' looks like a title"),
        ("Bright sparks\nMr Jones\n\nA\nB\nC\nD\nE\n", "'Bright sparks' looks like a title"),
        ("Class 7B\nRed\nBlue\n", "'Class 7B' looks like a title"),
        ("CS101\nRed\nBlue\n", "'CS101' looks like a title"),
        ("Surname\nRed\nBlue\n", "'Surname' looks like a title"),
        ("Red\nBlue\n\nGroup B\nGreen\n", "class.csv:4: 'Group B' looks like a title"),
        ("Red\nLate:\nBlue\n", "class.csv:2: 'Late:' looks like a title"),
        ("Red\nPlayer\nBlue\n", "class.csv:2: Player may be a name or the heading"),
        ("Name,Name\nRed,Blue\n", "two columns are headed Name"),
        ("name\nRed\n#N/A\n", "class.csv:3: '#N/A' has .* a formula's error"),
        ('id,name\n1,"Red\n2,Blue\n', "class.csv:2: a quote is out of place"),
        ("Name,Surname\nRed,Fox\n", "split between Name and Surname"),
        ("Name;Vorname\nFox;Red\n", "split between Name and Vorname"),
        ("Name,First name\nFox,Red\n", "split between Name and First name"),
        ("Given name,Family name,Team\nRed,Fox,x\n", "split between Given name and Family name"),
        ("Nom;Pre\u0301nom\nFox;Red\n", "class.csv:1: has several cells, and no column is"),
        ("Students\nNom;Pre\u0301nom\nFox;Red\n", "class.csv:2: has more cells than the heading"),
        ("sep=,\nRed Fox\nÉlan Vital\n", "class.csv:1: 'sep=' has a bullet, other markup"),
        ("\u2022 Red Fox\n\u2022 Élan Vital", "class.csv:2: .* has a bullet"),
        ("- Dash\nDot\n", "class.csv:1: '- Dash' has a bullet"),
        ("name\nRed\n# late\nBlue\n", "class.csv:3: '# late' has a bullet, other markup"),
        ("| Name | Mark |\n|---|:-:|\n| Red Fox | 1 |", "class.csv:1: .* other markup"),
        ("Name,Mark\nRed Fox,1\nNAME,MARK\n", "class.csv:3: repeats the heading"),
        ("Bright sparks\n1. Red\n2. Blue\n", "class.csv:1: 'Bright sparks' looks like a title"),
        ("Bright sparks\nStudents\nRed\n", "Students may be a name or the heading"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(BadFile, match=message):
        names_in(tmp_path, text)


@pytest.mark.parametrize(
    "names",
    [
        ["Group 1", "Group 2", "Otters"],
        ["R2D2", "Class Act", "HAL 9000"],
        ["Fox, Red", "Vital, Élan"],
    ],
)
def test_bare_names_that_resemble_something_else_are_kept(tmp_path, names):
    assert names_in(tmp_path, "".join(f'"{name}"\n' for name in names)) == names


def test_a_name_that_resembles_a_heading_or_a_total_drops_nobody(tmp_path):
    names = ["Red", "Team", "Above Average", "Player", "Blue"]
    assert names_in(tmp_path, "\n".join(["name", *names])) == names


def test_a_heading_or_a_column_settles_what_is_a_title(tmp_path):
    assert names_in(tmp_path, "Class 7B\nname\nClass Act\nRed") == ["Class Act", "Red"]
    assert names_in(tmp_path, "Sparks\nPlayer\nRed", "player") == ["Red"]


@given(st.lists(st.sampled_from(["name", "a", "B", ",", ";", '"', "\n", "\r", " ", "\t"])))
def test_any_list_gives_distinct_names_or_a_message(tmp_path_factory, pieces):
    try:
        names = names_in(tmp_path_factory.getbasetemp(), "".join(pieces))
    except BadFile as error:
        assert "class.csv" in str(error)
    else:
        assert all(names) and len(set(names)) == len(names)


def test_importing_writes_working_tokens_to_a_private_file(serve, tmp_path):
    daemon = serve(gomoku_config())
    source, tokens = tmp_path / "class.csv", tmp_path / "class-tokens.csv"
    source.write_text("name\nRed Fox\n=1+1\n")
    command = ["ctl", "-c", daemon.config, "account", "import", source]
    printed = run(*command)
    assert "Made 2 accounts" in printed and printed.endswith("\n  Red Fox\n  =1+1\n")
    assert tokens.stat().st_mode & 0o777 == 0o600
    written = dict(csv.reader(tokens.read_text().splitlines()))
    assert list(written) == ["name", "Red Fox", "'=1+1"]
    daemon.connect("gomoku").send(f"/auth {written['Red Fox']}", "OK")
    source.write_text("name\nRed Fox\nNewt\n")
    assert "File exists" in run(*command, status=1)
    assert "\n  Newt\n1 of the names had accounts" in run(*command, tmp_path / "more.csv")
    assert daemon.get("/api/arenas")["arenas"][0]["queue"] == ["Red Fox"]
