"""Real processes, stopped at step after step of a run. CRASH_STRIDE=1 tries every step."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from domclust.steps import traffic
from domclust.store.store import Store


def outcome(cli):
    stored = [row for chunk in traffic.connections(Store(cli.store)) for row in chunk.rows()]
    alerts = [(alert["id"], alert["message"]) for alert in cli.json("alerts")]
    files = sorted(path.parent.name for path in cli.store.glob("bags/*/*"))
    return sorted(map(repr, stored)), alerts, cli.one("status")["model"], cli.json("cluster"), files


@pytest.mark.parametrize(("how", "code", "stride"), [("kill", -signal.SIGKILL, 6), ("full", 1, 12)])
def test_the_next_run_finishes_an_interrupted_one(first_day, make_cli, sample, tmp_path, how, code, stride):
    job = ["run", sample / "zeek", "--steps", "2"]
    whole = make_cli(shutil.copytree(first_day.store, tmp_path / "whole"))
    whole(*job)
    expected, verdicts = outcome(whole), whole.json("label", "list")
    sizes = {cli.one("status")["connections"] for cli in (first_day, whole)}

    script = [
        sys.executable,
        Path(__file__).with_name("interrupt.py"),
        how,
        os.environ.get("CRASH_STRIDE", str(stride)),
    ]
    lines = subprocess.check_output([*script, first_day.store, tmp_path / "copies", *job], text=True).splitlines()
    reached = set()
    for store, exit_code, errors in map(json.loads, lines):
        crashed = make_cli(Path(store))
        assert exit_code == code, errors
        assert "Traceback" not in errors
        status = crashed.one("status")
        assert status["connections"] in sizes
        assert crashed.json("label", "list") == verdicts
        reached.add((status["connections"], status["model"]))
        crashed(*job)
        assert outcome(crashed) == expected, store
        assert not list(crashed.store.glob("staging/*"))
    assert len(reached) == 3, "before the logs were in, before the model was, and after both"
