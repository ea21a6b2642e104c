"""A small world whose truth is in the names: KIND-xxxxxx.example."""

import csv
import random
import shutil
import string
from dataclasses import dataclass, field
from pathlib import Path

import pytest

DAY = 86_400
START = 1_772_400_000


def word(rng, size, letters=string.ascii_lowercase):
    return "".join(rng.choices(letters, k=size))


# Each kind: its request, user agent, content type, and bytes up and down.
KINDS = {
    "bot": (
        lambda r: ("POST", f"/{word(r, 5)}/gate.php?id={word(r, 8, string.digits)}"),
        "Loader",
        "text/html",
        700,
        90,
    ),
    "kit": (
        lambda r: ("GET", f"/?q={word(r, 60, string.ascii_letters)}&oq={word(r, 40)}"),
        "Mozilla/4",
        "application/x-swf",
        900,
        3e4,
    ),
    "ads": (
        lambda r: ("GET", f"/pixel/v2/{word(r, 16, '0123456789abcdef')}.gif?w=1&h=1"),
        "Mozilla/5",
        "image/gif",
        400,
        43,
    ),
    "cdn": (
        lambda r: ("GET", f"/libs/{word(r, 6)}/1.{r.randrange(9)}/main.min.js"),
        "Mozilla/5",
        "text/javascript",
        350,
        9e4,
    ),
    "upd": (
        lambda r: ("HEAD", f"/Release/Channel/{r.randrange(9999)}/Setup.CAB"),
        "Updater",
        "application/cab",
        200,
        4e6,
    ),
    "odd": (lambda r: ("PUT", f"/~{word(r, 30, string.ascii_uppercase)};x"), "curl", "font/woff", 9e4, 7),
}


@dataclass
class World:
    cli: object
    folder: Path
    rng: random.Random = field(default_factory=lambda: random.Random(0))

    def rows(self, kind, domain, day=0, clients=None, times=2):
        request, agent, content, up, down = KINDS[kind]
        if clients is None:
            infected = {"bot": ["pc1", "pc2"], "kit": ["pc3"]}
            clients = infected.get(kind) or [f"pc{n}" for n in self.rng.sample(range(20), 4)]
        for client in clients:
            for _ in range(times):
                method, path = request(self.rng)
                yield {
                    "time": START + day * DAY + self.rng.uniform(0, 7000),
                    "client": client,
                    "url": f"http://{domain}{path}",
                    "method": method,
                    "user_agent": agent,
                    "content_type": content,
                    "bytes_up": int(up * self.rng.uniform(0.95, 1.05)),
                    "bytes_down": int(down * self.rng.uniform(0.9, 1.1)),
                }

    def ingest(self, rows, *options):
        rows, path = list(rows), self.folder / f"{word(self.rng, 8)}-{len(list(self.folder.iterdir()))}.csv"
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
        self.cli("ingest", path, *options)

    def add(self, day=0, **sizes):
        names = {kind: [f"{kind}-{word(self.rng, 6)}.example" for _ in range(size)] for kind, size in sizes.items()}
        self.ingest(row for kind in names for name in names[kind] for row in self.rows(kind, name, day))
        return names

    def by_domain(self, *command):
        return {row["domain"]: row for row in self.cli.json(*command)}


@pytest.fixture
def empty_world(cli, tmp_path):
    return World(cli, tmp_path)


@pytest.fixture(scope="session")
def _built(make_cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("world")
    world = World(make_cli(folder / "store"), folder)
    names = world.add(bot=15, kit=12, ads=60, cdn=60, upd=40, odd=1)
    world.cli("train")
    world.cli("cluster")
    return world.cli.store, names


@pytest.fixture
def world(_built, cli, tmp_path):
    """Trained and clustered, with no verdicts. `names` has the domains of each kind."""
    shutil.copytree(_built[0], cli.store)
    world = World(cli, tmp_path, random.Random(1))
    world.names = _built[1]
    return world
