import zipfile
from pathlib import Path

import pytest

FEEDS = Path(__file__).parent.parent / "fixtures" / "feeds"


def listed(cli, *keys):
    return {row["domain"]: tuple(row[key] for key in keys) for row in cli.json("label", "list")}


@pytest.mark.parametrize(
    ("file", "verdict", "domains", "hosts"),
    [
        ("plain.txt", "malicious", "bad.example wild.example 192.0.2.4", "worse.test"),
        ("hosts.txt", "malicious", "ads.example miner.test", "track.ads.test"),
        ("urlhaus.csv", "malicious", "203.0.113.9", "dropper.example files.portal.example"),
        ("threatfox.csv", "malicious", "beacon.example 198.51.100.7", "panel.test"),
        ("tranco.csv", "legitimate", "portal.example news.test shop.example", ""),
    ],
)
def test_each_layout_is_recognised(cli, file, verdict, domains, hosts):
    assert cli("label", "import", FEEDS / file, "--feed", "one", "--quiet").err == ""
    scopes = dict.fromkeys(domains.split(), "domain") | dict.fromkeys(hosts.split(), "host")
    assert listed(cli, "verdict", "source", "scope") == {
        name: (verdict, "feed", scope) for name, scope in scopes.items()
    }


def test_the_import_says_which_names_are_in_the_traffic(cli, visit):
    visit("http://www.bad.example/", "http://www.worse.test/", "http://192.0.2.4/")
    assert cli.one("label", "import", FEEDS / "plain.txt", "--feed", "one")["reached"] == ["192.0.2.4", "bad.example"]


def test_a_zipped_feed_keeps_its_families(cli, tmp_path):
    with zipfile.ZipFile(tmp_path / "full.zip", "w") as archive:
        archive.write(FEEDS / "threatfox.csv", "full.csv")
    cli("label", "import", tmp_path / "full.zip", "--feed", "threatfox")
    assert listed(cli, "category") == {"beacon.example": ("Heron",), "198.51.100.7": ("Heron",), "panel.test": (None,)}


def test_a_feed_replaces_itself_and_ranks_below_an_analyst(cli):
    cli("label", "set", "legitimate", "a.test")
    cli("label", "import", "-", "--feed", "other", stdin="z.test\n")
    for names in ("old.test", "b.test", "c.test"):
        cli("label", "import", "-", "--feed", "one", stdin=f"a.test\n{names}\n")
    assert listed(cli, "feed") == {"a.test": (None,), "c.test": ("one",), "z.test": ("other",)}
    cli("label", "undo")
    assert sorted(listed(cli)) == ["a.test", "b.test", "z.test"]
    cli("label", "unset", "--feed", "one")
    assert sorted(listed(cli)) == ["a.test", "z.test"]
    assert "other" in cli("label", "unset", "--feed", "one", code=1).err


@pytest.mark.parametrize(
    "download", ["", "# no entries\n", "Forbidden\n", "<html>\n<p>Too many requests</p>\n</html>\n"]
)
def test_a_failed_download_leaves_the_feed_in_place(cli, download):
    cli("label", "import", "-", "--feed", "one", stdin="a.test\n")
    cli("label", "import", "-", "--feed", "one", stdin=download, code=1)
    assert list(listed(cli)) == ["a.test"]


def test_bad_lines_are_named_and_passed_over(cli):
    assert "line 2" in cli("label", "import", "-", "--feed", "one", stdin="a.test\n192.0.2.0/24\nb.test\n").err
    assert sorted(listed(cli)) == ["a.test", "b.test"]


def test_an_allow_list_is_never_taken_for_a_threat_feed(cli):
    assert "--verdict" in cli("label", "import", "-", "--feed", "allowlist", stdin="a.test\n", code=2).err
    cli("label", "import", "-", "--feed", "partners", "--verdict", "legitimate", stdin="a.test\n")
    cli("label", "import", "-", "--feed", "partners", stdin="b.test\n")
    cli("label", "import", "-", "--feed", "table", stdin="c.test;benign\n")
    assert listed(cli, "verdict") == {"b.test": ("legitimate",), "c.test": ("legitimate",)}
