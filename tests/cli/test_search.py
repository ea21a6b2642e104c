import csv
import io

import pytest

LOG = """time,client,url,user,server_ip,action,status,user_agent
2026-03-01T10:00:00Z,10.0.0.1,http://www.a.test/gate.php?id=1,CORP\\ann,192.0.2.1,allowed,1,=cmd|x
2026-03-02T23:30:00Z,10.0.0.2,http://a.test/gateXphp?id=2,bo@corp.test,192.0.2.2,blocked,2,\x1b[2J
2026-03-03T01:00:00Z,10.0.1.3,http://b.test/\x1b]0;title[red],,198.51.100.1,allowed,3,x
2026-03-04T01:00:00Z,10.0.1.3,http://198.51.100.1/,,,allowed,4,x
"""


@pytest.fixture(scope="module")
def logged(make_cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    (folder / "log.csv").write_text(LOG)
    cli = make_cli(folder / "store")
    cli("ingest", folder / "log.csv", "--source", "proxy")
    return cli


@pytest.mark.parametrize(
    ("arguments", "found"),
    [
        ("", [1, 2, 3, 4]),
        ("hxxp://www.A[.]test/x", [1, 2]),
        ("--host WWW.a.test", [1]),
        ("--host a.test --domain b.test", [2, 3]),
        ("198.51.100.1", [3, 4]),
        ("--server 192.0.2.0/24", [1, 2]),
        ("--client 10.0.1.0/24 --client 10.0.0.1", [1, 3, 4]),
        ("--user ANN --user bo", [1, 2]),
        ("--url GATE.php?id=*", [1]),
        ("--url a.test/*id=2", [2]),
        ("--regex id=[12]$ --action blocked", [2]),
        ("--since 2026-03-02 --until 2026-03-02", [2]),
        ("--since 2026-03-03T01:00+02:00", [2, 3, 4]),
        ("nowhere.test", []),
    ],
)
def test_connections_are_found(logged, arguments, found):
    rows = logged.json("search", *arguments.split())
    assert [row["status"] for row in rows] == found
    assert all(row["source"] == "proxy" for row in rows)


def test_a_file_of_indicators(logged):
    rows = logged.json("search", "--indicators", "-", stdin="# seen elsewhere\nhxxp://www.a[.]test/y\n198.51.100[.]1\n")
    assert [row["status"] for row in rows] == [1, 3, 4]


@pytest.mark.parametrize(
    "arguments", ["--regex (", "--server 192.0.2.0/99", "--since 2026-03-02 --until 2026-03-01", "-"]
)
def test_wrong_usage(logged, arguments):
    assert logged("search", *arguments.split(), code=2).out == ""


def test_a_person_learns_who_when_and_whether_blocked(logged):
    lines = [line.split() for line in logged("search", "a.test").out.splitlines()]
    assert ["blocked", "1"] in lines
    assert ["bo@corp.test", "10.0.0.2", "a.test", "1", "1", *["2026-03-02", "23:30"] * 2] in lines
    assert "2026-03-04" in logged("search", "nowhere.test").out


def test_logged_text_stays_inert(logged):
    table, sheet = logged("search").out, logged("search", "--csv").out
    assert "\x1b" not in table + sheet
    assert "[red]" in table
    assert [row["user_agent"] for row in csv.DictReader(io.StringIO(sheet))] == ["'=cmd|x", "\ufffd[2J", "x", "x"]


def test_matches_can_be_ingested_again(logged, cli):
    assert cli.one("ingest", "-", stdin=logged("search", "a.test", "--json").out)["connections"] == 2
    assert [row["url"] for row in cli.json("search")] == [
        "http://www.a.test/gate.php?id=1",
        "http://a.test/gateXphp?id=2",
    ]
