import sqlite3
import subprocess
import sys
import time

import pytest

from domclust.steps.labels import Judgement, judge_cluster
from domclust.steps.seeds import skipped
from domclust.store.store import Store


def verdicts(cli, *options):
    return {row["domain"]: (row["verdict"], row["source"]) for row in cli.json("label", "list", *options)}


def test_a_verdict_records_who_when_and_why(cli, monkeypatch):
    monkeypatch.setenv("LOGNAME", "first")
    cli("label", "set", "Malicious", "Evil[.]Example", "--category", "Cerber", "--note", "case 1")
    monkeypatch.setenv("LOGNAME", "second")
    assert "reverses" in cli("label", "set", "legitimate", "evil.example", "--category", "CERBER").err
    new, old = cli.json("label", "history", "www.evil.example")
    assert (new["judged_by"], new["verdict"], new["state"], new["category"]) == (
        "second",
        "legitimate",
        "current",
        "Cerber",
    )
    assert (old["judged_by"], old["note"], old["state"], old["typed"]) == (
        "first",
        "case 1",
        "replaced",
        "Evil[.]Example",
    )
    assert old["judged_at"].endswith("Z")
    assert "evil.example malicious, Cerber, now replaced: case 1" in cli("label", "history", "evil.example").out


@pytest.mark.parametrize(
    "arguments",
    [
        ("malicous", "a.example"),
        ("malicious",),
        ("malicious", "-"),
        ("malicious", "a.example", "not a name"),
        ("malicious", "a.example", "--cluster", 1),
        ("malicious", "a.example", "--expires", "2001-01-01"),
        ("malicious", "a.example", "--expires", "03/04/2090"),
    ],
)
def test_wrong_usage_records_nothing(cli, arguments):
    cli("label", "set", "legitimate", "kept.example")
    cli("label", "set", *arguments, code=2)
    assert list(verdicts(cli)) == ["kept.example"]


def test_names_come_from_stdin(cli):
    cli("label", "set", "malicious", "-", "c.test", stdin="a.test\n\n# a remark\nhxxp://www.b[.]test/x\r\n")
    assert sorted(verdicts(cli)) == ["a.test", "c.test", "www.b.test"]


def test_undo_takes_back_a_batch_and_can_itself_be_undone(cli):
    cli("label", "set", "legitimate", "a.test")
    cli("label", "import", "-", stdin="domain,verdict\na.test,malicious\nb.test,malicious\n")
    undone = cli.one("label", "undo")
    assert verdicts(cli) == {"a.test": ("legitimate", "analyst")}
    assert "already" in cli("label", "undo", undone["batch"], code=1).err
    cli("label", "undo", undone["undone_by"])
    assert verdicts(cli) == dict.fromkeys(["a.test", "b.test"], ("malicious", "analyst"))
    cli("label", "undo")
    cli("label", "undo")
    assert verdicts(cli) == {}
    assert "nothing to undo" in cli("label", "undo", code=1).err
    assert "no batch 99" in cli("label", "undo", 99, code=1).err


def test_undo_leaves_a_colleagues_work_alone(cli, monkeypatch):
    for user in ("first", "second"):
        monkeypatch.setenv("LOGNAME", user)
        cli("label", "set", "malicious", f"{user}.test")
    monkeypatch.setenv("LOGNAME", "first")
    cli("label", "undo")
    assert list(verdicts(cli)) == ["second.test"]


def test_an_expired_verdict_does_not_revive_the_one_before(cli, monkeypatch):
    cli("label", "set", "legitimate", "a.test")
    cli("label", "set", "malicious", "a.test", "--expires", "2d")
    assert verdicts(cli) == {"a.test": ("malicious", "analyst")}
    later = time.time() + 3 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    assert verdicts(cli) == {}


def test_unset_withdraws_verdicts_and_skips_but_is_not_widened(cli):
    cli("label", "set", "malicious", "a.test", "www.b.test")
    assert "its domain, c.test" in cli("label", "skip", "http://www.c.test/x").err
    assert skipped(Store(cli.store)) == {"c.test"}
    assert "There is one on a.test" in cli("label", "unset", "www.a.test", code=1).err
    cli("label", "unset", "a.test", "c.test")
    assert list(verdicts(cli)) == ["www.b.test"]
    assert skipped(Store(cli.store)) == set()


def test_a_cluster_verdict_never_overwrites_a_single_one(cli):
    cli("label", "set", "legitimate", "a.test")
    done = judge_cluster(Store(cli.store), 7, ["a.test", "b.test", "c.test"], Judgement("malicious"), ["b.test"])
    assert done.kept == ["a.test"]
    assert verdicts(cli) == {"a.test": ("legitimate", "analyst")} | dict.fromkeys(
        ["b.test", "c.test"], ("malicious", "cluster")
    )
    members = cli.json("label", "history", "--batch", done.batch)
    assert [(row["cluster"], row["shown"]) for row in members] == [(7, False), (7, True), (7, False)]
    cli("label", "undo")
    assert list(verdicts(cli)) == ["a.test"]


def test_a_member_stays_seen_while_its_verdict_stays(cli):
    store = Store(cli.store, create=True)
    judge_cluster(store, 7, ["a.test"], Judgement("malicious"), ["a.test"])
    for verdict, shown in (("malicious", True), ("legitimate", False)):
        judge_cluster(store, 7, ["a.test", "b.test"], Judgement(verdict))
        assert [row["shown"] for row in cli.json("label", "list")] == [shown, False]


def test_labelling_goes_on_while_a_writer_holds_the_store(cli):
    store = Store(cli.store, create=True)
    with store.writing():
        store.catalog.execute("BEGIN IMMEDIATE")
        judges = [subprocess.Popen(cli.command("label", "set", "malicious", f"d{n}.test", "-q")) for n in range(4)]
        assert [judge.wait() for judge in judges] == [0] * 4
    assert len(verdicts(cli)) == 4


def test_the_log_cannot_be_rewritten(cli):
    cli("label", "set", "malicious", "a.test")
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        sqlite3.connect(cli.store / "verdicts.sqlite").execute("DELETE FROM entries")


def test_label_set_loads_no_heavy_library(cli):
    command = [sys.executable, "-X", "importtime", *cli.command("label", "set", "malicious", "a.test")[1:]]
    loaded = {
        line.split("|")[-1].strip()
        for line in subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    }
    assert "sqlite3" in loaded
    assert not loaded & {"torch", "sklearn", "polars", "numpy"}
