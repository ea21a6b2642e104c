"""A real Dask scheduler and two workers, all on the loopback address."""

import json
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from benchmarks.generate import Traffic, write_zeek
from domclust.logs import text
from domclust.steps import executor
from domclust.steps.ingest import IngestOptions, ingest
from domclust.steps.intake import merging
from domclust.steps.observer import Observer
from domclust.store.store import Store

distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dask")

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK, "--scheduler-file", folder / "scheduler.json"]
        return subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)

    processes = [start("scheduler", "--port", "0"), *(start("worker", "--nthreads", "1", "--no-nanny") for _ in "ab")]
    try:
        deadline = time.monotonic() + 120
        while not (folder / "scheduler.json").exists():
            assert time.monotonic() < deadline, "the scheduler did not start"
            time.sleep(0.2)
        with distributed.Client(scheduler_file=str(folder / "scheduler.json"), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield json.loads((folder / "scheduler.json").read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_embedding_equals_the_local_one(cluster, make_cli, sample, tmp_path):
    results = []
    for name, options in {"local": (), "dask": ("--scheduler", cluster[0])}.items():
        cli = make_cli(tmp_path / name)
        cli("ingest", sample / "squid", *options)
        results.append((cli.one("train", "--steps", 2, *options)["model"], cli.json("cluster")))
    assert results[0] == results[1]


def test_ingest_equals_the_local_one_although_a_worker_is_killed(cluster, cli, logs, tmp_path, monkeypatch):
    address, workers = cluster

    class Killer(Observer):
        @contextmanager
        def progress(self, title, total):
            yield lambda amount: workers[0].kill()  # after the first file is handed out, with its chunks under way

    monkeypatch.setattr(text, "BLOCK", 150_000)
    monkeypatch.setattr(merging, "BATCH_ROWS", 1000)
    write_zeek(logs.folder, Traffic(requests=3000, domains=50))
    cli("ingest", logs.folder)
    local, logs.store = logs.stored(), tmp_path / "dask"
    ingest(Store(logs.store, create=True), [logs.folder], IngestOptions(scheduler=address), Killer())
    assert workers[0].wait(10) < 0
    assert logs.stored().equals(local)


def test_an_unreachable_scheduler_is_a_clear_error(cli, logs, monkeypatch):
    monkeypatch.setattr(executor, "CONNECT_SECONDS", 0.5)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        done = cli("ingest", logs.write("log", logs.squid([1])), "--scheduler", address, code=1)
    assert f"No Dask scheduler answers at {address}" in done.err
