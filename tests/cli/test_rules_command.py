import pytest

from domclust.steps.rules import rule_verdicts
from domclust.store.store import Store

RULES = """
[program]
verdict = "malicious"
connection = "path LIKE '%.exe'"

[popular]
verdict = "legitimate"
when = "clients >= 3 AND suffix = 'example'"

[never]
verdict = "malicious"
when = "date_part('year', first_seen) < 2000"
"""


@pytest.fixture
def ruled(cli, visit):
    visit("http://drop.test/a.exe", "http://tools.test/b.exe", "http://quiet.test/")
    visit("http://vendor.example/setup.exe", "http://news.example/", clients=3)
    cli("label", "set", "malicious", "drop.test")
    cli("label", "set", "legitimate", "vendor.example")
    (cli.store / "rules.toml").write_text(RULES)
    return cli


def test_each_rule_gets_its_coverage_overlap_conflict_and_accuracy(ruled):
    keys = ("rule", "domains", "coverage", "overlap", "conflict", "judged", "accuracy")
    assert [tuple(row[key] for key in keys) for row in ruled.json("rules")] == [
        ("program", 3, 0.6, 1 / 3, 1 / 3, 2, 0.5),
        ("popular", 2, 0.4, 0.5, 0.5, 1, 1),
        ("never", 0, 0, None, None, 0, None),
    ]


def test_the_label_model_abstains_where_no_rule_fires(ruled):
    found = {row["domain"]: row for row in rule_verdicts(Store(ruled.store)).to_dicts()}
    assert found["quiet.test"] == {"domain": "quiet.test", "malicious": None, "rules": []}
    assert found["vendor.example"]["rules"] == ["program", "popular"]
    assert found["news.example"]["malicious"] < found["vendor.example"]["malicious"] < found["tools.test"]["malicious"]


def test_show_lists_the_domains_of_one_rule(ruled):
    rows = ruled.json("rules", "--show", "popular")
    assert [(row["domain"], row["judged"]) for row in rows] == [
        ("vendor.example", "legitimate"),
        ("news.example", None),
    ]
    assert "program, popular, never" in ruled("rules", "--show", "nothing", code=2).err


def test_a_wrong_rule_is_told_with_its_file(ruled, tmp_path):
    (tmp_path / "wrong.toml").write_text(RULES.replace("clients", "client"))
    assert (
        "wrong.toml: rule 'popular': there is no field 'client'" in ruled("rules", tmp_path / "wrong.toml", code=1).err
    )


def test_every_starter_rule_can_fire(cli, tmp_path):
    program, browser = "application/x-dosexec", "Mozilla/5.0"
    requests = [
        ("http://203.0.113.9/gate.php", "POST", "text/html", "WinHttpRequest", "", 20_000_000, 1),
        ("http://203.0.113.8/wp-content/a.exe", "GET", program, browser, "", 1, 1),
        ("http://tenant-of-a-test.duckdns.org/a.png", "GET", program, browser, "", 1, 1),
        ("http://news.example/a.css", "GET", "text/css", browser, "http://news.example/", 1, 30),
        ("http://ocsp.example/a", "GET", "application/ocsp-response", browser, "", 1, 3),
    ]
    lines = [
        ",".join(map(str, (1772400000, f"pc{n}", *row, 200, 50))) for *row, count in requests for n in range(count)
    ]
    header = "time,client,url,method,content_type,user_agent,referrer,bytes_up,status,bytes_down"
    (tmp_path / "log.csv").write_text("\n".join([header, *lines, ""]))
    cli("ingest", tmp_path / "log.csv")
    rows = cli.json("rules")
    assert [row["rule"] for row in rows if not row["domains"]] == []
    (tmp_path / "copy.toml").write_text(cli("rules", "--starter").out)
    assert cli.json("rules", tmp_path / "copy.toml") == rows


def test_a_store_without_traffic(cli):
    cli("label", "set", "malicious", "drop.test")
    assert {row["domains"] for row in cli.json("rules")} == {0}
    assert rule_verdicts(Store(cli.store)).is_empty()
