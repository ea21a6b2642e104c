from dataclasses import dataclass
from pathlib import Path

import polars as pl
import pytest

from domclust.bags.nesting import FLAT
from domclust.steps import traffic
from domclust.store.store import Store

NOON = 1_740_916_800  # 2025-03-02 12:00 UTC
ENDS = "ts uid id.orig_h id.orig_p id.resp_h id.resp_p"
FIELDS = {
    "http": f"{ENDS} method host uri referrer request_body_len response_body_len status_code",
    "ssl": f"{ENDS} server_name established ja3",
    "conn": f"{ENDS} proto duration orig_bytes resp_bytes local_orig local_resp history orig_pkts resp_pkts",
    "dns": f"{ENDS} query",
}
USUAL = {
    "uid": "C1",
    "id.orig_h": "10.0.0.1",
    "id.orig_p": 50000,
    "id.resp_h": "192.0.2.1",
    "id.resp_p": 80,
    "method": "GET",
    "host": "www.shop.example",
    "uri": "/",
    "request_body_len": 0,
    "response_body_len": 10,
    "proto": "tcp",
    "duration": 9,
    "orig_bytes": 1000,
    "resp_bytes": 7001,
    "history": "ShADadFf",
    "orig_pkts": 11,
    "resp_pkts": 13,
    "established": "T",
    "server_name": "www.shop.example",
}


@dataclass
class Logs:
    """Writes logs into a folder, and reads back what the store holds."""

    folder: Path
    store: Path

    def write(self, name, content):
        (path := self.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def zeek(self, name, *rows):
        """Each row gives what differs from the usual, with `ts` in seconds after noon."""
        kind = name.partition(".")[0]
        fields = FIELDS[kind].split()
        rows = [USUAL | row | {"ts": NOON + row.get("ts", 0)} for row in rows]
        lines = ["#separator \\x09", f"#path\t{kind}", "\t".join(["#fields", *fields])]
        lines += ["\t".join(str(row.get(field, "-")) for field in fields) for row in rows]
        return self.write(name, "\n".join(lines) + "\n")

    def squid(self, numbers, host="www.shop.example"):
        """A line for each number, a minute apart."""
        line = "{}.000      0 10.0.0.1 TCP_MISS/200 500 GET http://{}/{} - HIER_DIRECT/192.0.2.1 text/html\n"
        return "".join(line.format(NOON + 60 * number, host, number) for number in numbers).encode()

    def open(self):
        return Store(self.store)

    def stored(self):
        return pl.concat([FLAT.to_frame(), *traffic.connections(self.open())]).sort("time", "path", "client")


@pytest.fixture
def logs(tmp_path, cli):
    (tmp_path / "logs").mkdir()
    return Logs(tmp_path / "logs", cli.store)
