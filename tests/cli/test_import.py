import gzip

import pytest

from domclust.steps.labels import Judgement, judge_cluster
from domclust.store.store import Store

CLEAN = "domain,verdict,category\nbad.example,malicious,café\ngood.test,legitimate,\n"


def imported(cli, tmp_path, content, *options, code=0):
    path = tmp_path / "verdicts.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return cli("label", "import", path, *options, code=code)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace(",", ";").encode("cp1252"),
        CLEAN.replace("\n", "\r"),
        gzip.compress(CLEAN.encode()),
        CLEAN.partition("\n")[2],
        "sep=;\nMarch;;\n;;\n Category ;VERDICT;Domain Name\ncafé;Malware; BAD[.]example \n;;\n;benign;good.test\n",
        CLEAN + "domain,verdict,category\nbad.example,malicious,\n# the end\n",
        '{"domain": "bad.example", "verdict": "malicious", "category": "café"}\n'
        '{"domain": "good.test", "verdict": "benign"}',
    ],
)
def test_tables_are_read_as_spreadsheets_save_them(cli, tmp_path, content):
    imported(cli, tmp_path, content)
    rows = [(row["domain"], row["verdict"], row["category"], row["source"]) for row in cli.json("label", "list")]
    assert rows == [("bad.example", "malicious", "café", "analyst"), ("good.test", "legitimate", None, "analyst")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "\nodd.test,suspicious,\n", "line 5: 'suspicious' is not a verdict"),
        ("odd.test,malicous\nbad.example,malicious\n", "line 1: 'malicous' is not a verdict"),
        (CLEAN + "no name,malicious,\n", "line 4: 'no name' is not a domain"),
        (CLEAN + ",malicious,\n", "line 4: '' is not a domain"),
        (CLEAN + "BAD.example,benign,\n", "line 4: 'BAD.example' has the opposite verdict"),
        (CLEAN + 'a.test,malicious,"open\nb.test,malicious,\n', "line 4 is not a row"),
        (CLEAN + "a.test,malicious,one,two\n", "line 4 is not a row"),
        ("domain,verdict,expires\na.test,malicious,03/04/2090\n", "line 2: '03/04/2090'"),
        ("site,result,analyst\nbad.example,malicious,first\n", "no header names"),
        ("bad.example\ngood.test\n", "--verdict"),
        (b"\x00\x01\x02\xff" * 9, "not text"),
        (gzip.compress(CLEAN.encode())[:-9], "archive"),
    ],
)
def test_one_bad_row_imports_nothing(cli, tmp_path, content, message):
    assert message in imported(cli, tmp_path, content, code=1).err
    assert cli.json("label", "history") == []


def test_expiry_dates_may_be_spelt_in_any_way_that_is_clear(cli, tmp_path):
    imported(cli, tmp_path, "domain,verdict,expires\na.test,malicious,03/04/2090\nb.test,malicious,25/04/2090\n")
    assert [row["expires"][:10] for row in cli.json("label", "list")] == ["2090-04-03", "2090-04-25"]


def test_guesses_and_blanks_do_not_become_verdicts(cli, tmp_path):
    table = "domain,verdict,source\na.test,malicious,propagated\nb.test,,\nc.test,malicious,a colleague\n"
    warnings = imported(cli, tmp_path, table).err
    assert "1 propagated" in warnings
    assert "without a verdict" in warnings
    assert [(row["domain"], row["source"]) for row in cli.json("label", "list")] == [("c.test", "analyst")]


def test_a_plain_list_takes_its_verdict_from_the_option(cli, tmp_path):
    imported(cli, tmp_path, "a.test\nb.test\n", "--verdict", "legitimate", "--note", "partners")
    assert [(row["verdict"], row["note"]) for row in cli.json("label", "list")] == [("legitimate", "partners")] * 2


@pytest.mark.parametrize("form", ["--csv", "--json"])
def test_a_list_imports_with_nothing_lost(cli, make_cli, tmp_path, monkeypatch, form):
    monkeypatch.setenv("LOGNAME", "first")
    cli("label", "set", "malicious", "http://a.test/x", "w.b.test", "--note", '=1+1, "so"\nthen', "--expires", "9d")
    cli("label", "set", "legitimate", "a.test", "--category", "-", "--note", "'=quoted")
    imported(cli, tmp_path, "c.test\nhttp://d.test/e.exe\n", "--feed", "one")
    imported(cli, tmp_path, "1,c.test\n", "--feed", "two")
    judge_cluster(Store(cli.store), 3, ["a.test", "e.test"], Judgement("malicious", "botnet"), ["e.test"])
    monkeypatch.setenv("LOGNAME", "second")
    copy = make_cli(tmp_path / "copy")
    imported(copy, tmp_path, cli("label", "list", "--all", form).out)
    before, after = (sorted(each("label", "list", "--all", "--json").out.splitlines()) for each in (cli, copy))
    assert len(before) == 8
    assert after == before
