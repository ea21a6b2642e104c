"""Several processes, and several users, on one store."""

import os
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from domclust.store.store import FORMAT

TEAM, CRON, ANALYST, OUTSIDER = 60_000, 60_001, 60_002, 60_003


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def training(first_day, sample):
    """A run that has taken in the second day, and will train for hours."""
    before = first_day.one("status")["connections"]
    command = first_day.command("run", sample / "zeek", "--steps", 10**8)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        wait_for(lambda: first_day.one("status")["connections"] > before)
        yield process
        process.kill()


def test_an_analyst_reads_and_labels_while_a_run_trains(first_day, training, sample):
    domain = first_day.json("label", "next", "-n", 1)[0]["domain"]
    assert first_day.process("label", "set", "malicious", domain).returncode == 0
    assert first_day.one("show", domain)["connections"] > 0
    assert {row["domain"]: row["verdict"] for row in first_day.json("label", "propagate")}[domain] == "malicious"
    assert first_day.json("alerts")

    second = first_day.process("ingest", sample / "squid")
    assert (second.returncode, "DOMCLUST_WAIT" in second.stderr) == (75, True)

    patient = subprocess.Popen(first_day.command("ingest", sample / "squid"), env=os.environ | {"DOMCLUST_WAIT": "120"})
    with pytest.raises(subprocess.TimeoutExpired):
        patient.wait(2)
    assert training.poll() is None
    training.kill()
    assert patient.wait(120) == 0


def test_ctrl_c_ends_quietly(first_day, training):
    training.send_signal(signal.SIGINT)
    output, errors = training.communicate(timeout=60)
    assert (training.returncode in (130, -signal.SIGINT), output, errors.strip()) == (True, "", "")


def test_a_closed_pipe_ends_quietly(first_day):
    process = subprocess.Popen(first_day.command("alerts", "--json"), stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdout.close()
    assert process.stderr.read() == b""
    assert process.wait() in (0, -signal.SIGPIPE)


def test_a_store_from_a_newer_version_is_refused_untouched(first_day, sample):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in first_day.store.rglob("*")}

    sqlite3.connect(first_day.store / "catalog.sqlite").execute(f"PRAGMA user_version = {FORMAT + 1}")
    before = contents()
    for command in (["status"], ["run", sample / "zeek"], ["label", "set", "malicious", "a.test"]):
        assert "Upgrade domclust" in first_day(*command, code=1).err
    assert contents() == before


# The interpreter may live in a folder that only root can read, so all that is needed is loaded by a first, private run.
AS_USERS = """
import os, sys, shutil
from domclust.cli.main import app
from domclust.errors import DomclustError

def domclust(user, groups, store, *arguments):
    os.setgroups(groups), os.setegid(user), os.seteuid(user)
    try:
        return app([*arguments, "--store", store, "--quiet"], standalone_mode=False) or 0
    except PermissionError:
        return "denied"
    finally:
        os.seteuid(0), os.setegid(0)

folder, team, cron, analyst, outsider = sys.argv[1], *map(int, sys.argv[2:])
os.umask(0o077)
for store, first, second in ((folder + "/rehearsal", 0, 0), (folder + "/store", cron, analyst)):
    codes = [
        domclust(first, [team], store, "run", folder + "/1.csv", "--steps", "2"),
        domclust(second, [team], store, "label", "set", "malicious", "a1.test"),
        domclust(second, [team], store, "run", folder + "/2.csv", "--steps", "2"),
        domclust(first, [team], store, "label", "undo"),
        domclust(first, [team], store, "run", folder + "/3.csv", "--steps", "2"),
    ]
print(*codes, domclust(outsider, [], store, "status"))
"""


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as other users")
def test_a_team_shares_a_store_through_a_group():
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)
        for day in (1, 2, 3):
            rows = (f"2026-03-0{day}T10:00:00,pc{n},http://a{day * n}.test/{'x' * n}\n" for n in range(1, 9))
            (log := folder / f"{day}.csv").write_text("time,client,url\n" + "".join(rows))
            log.chmod(0o644)
        (store := folder / "store").mkdir()
        os.chown(store, 0, TEAM)
        store.chmod(0o2770)
        command = [sys.executable, "-c", AS_USERS, folder, *map(str, (TEAM, CRON, ANALYST, OUTSIDER))]
        assert subprocess.check_output(command, text=True).split() == [*"00000", "denied"]
        found = [path.stat() for path in store.rglob("*")]
        assert {entry.st_uid for entry in found} == {CRON, ANALYST}
        assert {(entry.st_gid, entry.st_mode & 0o067) for entry in found} == {(TEAM, 0o060)}
