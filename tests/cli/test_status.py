import os
import subprocess
import sys

import pytest

from domclust.store.store import Store


def test_status_counts_what_the_store_holds(trained):
    status, rows = trained.one("status"), trained.json("search")
    assert status["connections"] == len(rows)
    assert (status["domains"], status["clients"]) == tuple(len({row[k] for row in rows}) for k in ("domain", "client"))
    assert status["verdicts"] == {"malicious": 4, "legitimate": 14}
    assert status["model"] in trained("status").out


def test_the_check_fails_when_a_source_is_stale(trained):
    first, second = (source["name"] for source in trained.one("status", "--check")["sources"])
    Store(trained.store).catalog.execute(
        "UPDATE imports SET arrived = arrived - 30 * 3600000000 WHERE source = ?", [first]
    )
    assert f"No data from {first} since" in trained("status", "--check", "--quiet", code=1).err
    assert trained("status", "--check", "--quiet", "--stale-hours", 31).out == ""
    trained("status", "--check", "--source", second)
    assert second in trained("status", "--check", "--source", "typo", code=1).err


def test_the_check_fails_before_any_data(cli):
    assert "no store" in cli("status", code=1).err
    Store(cli.store, create=True)
    assert cli.one("status")["model"] is None
    cli("status", "--check", code=1)


@pytest.mark.parametrize("command", ["--help", "status", "alerts", "label set malicious a.test"])
def test_quick_commands_load_no_heavy_library(first_day, command):
    python = [sys.executable, "-X", "importtime", "-m", "domclust", *command.split()]
    done = subprocess.run(
        python, capture_output=True, text=True, env=os.environ | {"DOMCLUST_STORE": str(first_day.store)}
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "typer" in loaded
    assert not loaded & {"torch", "sklearn", "polars", "numpy"}


def test_a_run_with_nothing_new_does_not_load_torch(first_day, sample):
    job = ("run", sample / "zeek/2026-03-02", "--steps", 2)
    first_day(*job)
    done = first_day.process(*job, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert (done.stdout, "torch" in done.stderr) == ("Nothing new.\n", False)
