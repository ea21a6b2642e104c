import re

from domclust.steps.labels import Judgement
from domclust.steps.review import Review
from domclust.store.store import Store

DOWN, ESCAPE = "\x1b[B", "\x1b"


def listed(terminal):
    members = terminal.text.partition("\nTypical")[2].partition("\nURLs")[0]
    return {terminal.wait(r"Picked +(\S+)")[1], *re.findall(r"\S+\.\S+", members)}


def on_record(cli, source):
    return {row["domain"]: row for row in cli.json("label", "list", "--source", source)}


def test_a_cluster_is_saved_at_once_with_the_members_that_were_on_screen(trained, review):
    terminal = review(trained)
    cluster, size = map(int, terminal.wait(r"Cluster (\d+): (\d+) domains").groups())
    before = int(terminal.wait(r"settled: (\d+)")[1])
    seen = listed(terminal)
    terminal.press("m", "of category")
    terminal.press("rans\t", "category: ransomware")
    terminal.press("\r", f"Saved malicious: cluster {cluster}")
    assert int(terminal.wait(r"settled: (\d+) of \d+ \(\+[1-9]")[1]) > before

    saved = on_record(trained, "cluster")
    assert len(saved) == size > len(seen)
    assert {name for name, row in saved.items() if row["shown"]} == seen
    assert {row["category"] for row in saved.values()} == {"ransomware"}

    terminal.press("u", rf"Cluster {cluster}: [\s\S]*Undone")
    assert not on_record(trained, "cluster")
    terminal.press("u", "Nothing to undo")
    terminal.press(" ", "page 2 of")
    seen |= listed(terminal)
    terminal.press("l", "Saved legitimate")
    assert {name for name, row in on_record(trained, "cluster").items() if row["shown"]} == seen
    assert terminal.quit() == 0


def test_exceptions_skips_and_keys_typed_ahead(trained, review):
    terminal = review(trained, columns=120, rows=40)
    cluster, pick = terminal.wait(r"Cluster (\d+)[\s\S]*Picked +(\S+)").groups()
    terminal.press("m", "of category")
    terminal.press(ESCAPE, "q quit")
    exception = terminal.press(DOWN + "k", r"This domain only: (\S+)")[1]
    assert exception != pick
    terminal.press("l", rf"Cluster {cluster}:[\s\S]*{exception} legitimate[\s\S]*Saved legitimate")
    terminal.press("m\r", f"Saved malicious: cluster {cluster}.*not {exception}")
    assert trained.one("show", exception)["verdict"] == "legitimate"

    batches = len(trained.json("label", "history"))
    skipped = terminal.wait(r"Picked +(\S+)")[1]
    terminal.press("slll", "Skipped")  # the last three come before their screen
    assert len(trained.json("label", "history")) == batches + 1
    assert skipped not in {row["domain"] for row in trained.json("label", "next", "-n", 1000)}

    alone = terminal.press("d", r"This domain only: (\S+)")[1]
    terminal.press("m\r", f"Saved malicious: {alone}")
    terminal.child.kill(9)
    assert on_record(trained, "analyst")[alone]["verdict"] == "malicious"


def test_hostile_text_cannot_drive_the_terminal(cli, visit, review):
    visit("http://evil.example/\x1b]0;owned\x07[red]<b>\x1b[41m\u202e")
    cli("train")
    terminal = review(cli, columns=100)
    assert r"http[://]evil.example/\x1b]0;owned\x07[red]<b>\x1b[41m\u202e" in terminal.text
    assert b"\x1b]0;" not in terminal.received
    terminal.press("m\r", "Nothing more is waiting")
    assert terminal.quit() == 0


def test_it_needs_a_terminal(cli):
    assert "label next --json" in cli("label", "review", code=2).err


def test_the_queue_runs_dry_without_repeating_a_case(trained):
    sitting, keys = Review(Store(trained.store)), []
    while sitting.updating or sitting.case():
        if case := sitting.case():
            keys.append(case.key)
            if case.cluster:
                sitting.judge_cluster(case, Judgement("legitimate"), ())
            else:
                sitting.skip(case)
    sitting.close()
    assert len(keys) == len(set(keys)) > 5
    assert trained.json("label", "next") == []
