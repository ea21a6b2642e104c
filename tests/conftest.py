import itertools
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from typer.testing import CliRunner

from domclust.cli.main import app
from domclust.errors import DomclustError

ROOT = Path(__file__).parent.parent


@dataclass
class Result:
    code: int
    out: str
    err: str


@dataclass
class Cli:
    """The command line on one store. It runs in this process, so that torch is imported once."""

    store: Path

    def __call__(self, *args, code=0, stdin=None):
        done = CliRunner().invoke(app, [*map(str, args), "--store", str(self.store)], input=stdin)
        result = Result(done.exit_code, done.stdout, done.stderr)
        if isinstance(done.exception, DomclustError):
            result = Result(done.exception.exit_code, done.stdout, f"{done.stderr}error: {done.exception}\n")
        elif done.exception and not isinstance(done.exception, SystemExit):
            raise done.exception
        assert result.code == code, result
        return result

    def json(self, *args, **options):
        return [json.loads(line) for line in self(*args, "--json", **options).out.splitlines()]

    def one(self, *args, **options):
        (row,) = self.json(*args, **options)
        return row

    def command(self, *args):
        """The argument list for a real process."""
        return [sys.executable, "-m", "domclust", *map(str, args), "--store", str(self.store)]

    def process(self, *args, **options):
        return subprocess.run(self.command(*args), capture_output=True, text=True, check=False, **options)


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    for name in [name for name in os.environ if name.startswith("DOMCLUST_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def cli(tmp_path):
    return Cli(tmp_path / "store")


@pytest.fixture(scope="session")
def make_cli():
    return Cli


@pytest.fixture(scope="session")
def shared():
    """Public data beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the public data is not at ../shared")
    return folder


@pytest.fixture
def visit(cli, tmp_path):
    """Ingests requests for some URLs into `cli`'s store: `times` from each of `clients` machines."""
    seconds = itertools.count(1_772_400_000)

    def ingest(*urls, clients=1, times=1):
        rows = [f"{next(seconds)},pc{n},{url}\n" for url in urls for n in range(clients) for _ in range(times)]
        path = tmp_path / f"visits-{next(seconds)}.csv"
        path.write_text("time,client,url\n" + "".join(rows))
        cli("ingest", path)

    return ingest


@pytest.fixture(scope="session")
def sample():
    return ROOT / "sample_data"


@pytest.fixture(scope="session")
def first_day_store(tmp_path_factory, sample):
    cli = Cli(tmp_path_factory.mktemp("first_day") / "store")
    cli("run", sample / "zeek/2026-03-02", "--verdicts", sample / "verdicts.csv", "--no-train")
    return cli.store


@pytest.fixture(scope="session")
def trained_store(tmp_path_factory, sample, first_day_store):
    cli = Cli(shutil.copytree(first_day_store, tmp_path_factory.mktemp("trained") / "store"))
    cli("ingest", sample / "zeek", sample / "squid")
    cli("train")
    cli("run", sample / "zeek", "--no-train")
    return cli.store


@pytest.fixture
def first_day(tmp_path, first_day_store):
    """A private copy of the store after a run on the sample's first day, with the starting verdicts."""
    return Cli(shutil.copytree(first_day_store, tmp_path / "first_day"))


@pytest.fixture
def trained(tmp_path, trained_store):
    """A private copy of the store after both days of the sample: two models, clusters, verdicts and alerts."""
    return Cli(shutil.copytree(trained_store, tmp_path / "trained"))
