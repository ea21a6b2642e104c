"""Visits as Zeek and Squid would log them."""

import gzip
import hashlib
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from sample_data.generator.kinds import BROWSER
from sample_data.generator.text import fill
from sample_data.generator.world import Visit

BROWSERS = (
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36",
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:143.0) Gecko/20100101 Firefox/143.0",
    "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) Safari/605.1.15",
)
_KEY = "ts:time uid:string id.orig_h:addr id.orig_p:port id.resp_h:addr id.resp_p:port"
ZEEK_FIELDS = {
    "http": f"{_KEY} trans_depth:count method:string host:string uri:string user_agent:string request_body_len:count "
    "response_body_len:count status_code:count resp_mime_types:vector[string]",
    "ssl": f"{_KEY} version:string server_name:string established:bool issuer:string ja3:string",
    "conn": f"{_KEY} proto:enum service:string duration:interval orig_bytes:count resp_bytes:count conn_state:string "
    "history:string orig_pkts:count resp_pkts:count",
}
ENDINGS = {("SF", "ShADadFf"): 8, ("SF", "ShADadfF"): 4, ("RSTO", "ShADadR"): 2, ("RSTR", "ShADadr"): 1}


@dataclass(frozen=True)
class Request:
    time: float
    method: str
    uri: str
    seconds: float
    up: int
    down: int


def write_zeek(folder: Path, visits: Sequence[Visit], random: Random) -> None:
    rows: dict[str, list[tuple[object, ...]]] = {name: [] for name in ZEEK_FIELDS}
    for visit in visits:
        site, kind, requests = visit.site, visit.site.kind, list(_requests(visit, random))
        agent = BROWSERS[zlib.crc32(visit.client.encode()) % len(BROWSERS)] if kind.agent == BROWSER else kind.agent
        port, service = (80, "http") if kind.urls else (443, "ssl")
        key = (fill("C{mixed17}", random), visit.client, random.randint(49152, 65535), site.address, port)
        if kind.urls:
            for depth, request in enumerate(requests, 1):
                asked = (request.method, site.host, request.uri, agent, request.up if request.method == "POST" else 0)
                rows["http"].append((request.time, *key, depth, *asked, request.down, 200, kind.content_type))
        else:
            issuer = "CN=Example Issuing CA" if kind.agent == BROWSER else "CN=localhost"
            fingerprint = hashlib.sha256(agent.encode()).hexdigest()[:32]
            rows["ssl"].append((visit.time, *key, "TLSv12", site.host, "T", issuer, fingerprint))
        up, down = sum(request.up for request in requests), sum(request.down + 250 for request in requests)
        seconds = requests[-1].time + requests[-1].seconds - visit.time
        (ending,) = random.choices(list(ENDINGS), list(ENDINGS.values()))
        packets = (4 + up // 1400 + down // 2800, 3 + down // 1400 + up // 2800)
        rows["conn"].append((visit.time, *key, "tcp", service, seconds, up, down, *ending, *packets))
    folder.mkdir(parents=True, exist_ok=True)
    for name, fields in ZEEK_FIELDS.items():
        names, types = zip(*(field.split(":") for field in fields.split()), strict=True)
        header = [("#separator \\x09",), ("#set_separator", ","), ("#empty_field", "(empty)"), ("#unset_field", "-")]
        table = [*header, ("#path", name), ("#fields", *names), ("#types", *types), *sorted(rows[name])]
        lines = ("\t".join(f"{cell:.6f}" if isinstance(cell, float) else str(cell) for cell in row) for row in table)
        (folder / f"{name}.log.gz").write_bytes(gzip.compress("".join(f"{line}\n" for line in lines).encode(), mtime=0))


def write_squid(path: Path, visits: Sequence[Visit], random: Random) -> None:
    lines = []
    for visit in visits:
        site = visit.site
        for request in _requests(visit, random):
            if site.kind.urls:
                result, url, content_type = "TCP_MISS", f"http://{site.host}{request.uri}", site.kind.content_type
            else:
                result, url, content_type = "TCP_TUNNEL", f"{site.host}:443", "-"
            lines.append(
                f"{request.time + request.seconds:.3f} {request.seconds * 1000:6.0f} {visit.client} {result}/200 "
                f"{request.down + 250} {request.method} {url} - HIER_DIRECT/{site.address} {content_type}\n"
            )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(sorted(lines)))


def _requests(visit: Visit, random: Random) -> Iterator[Request]:
    kind, time = visit.site.kind, visit.time
    for _ in range(visit.requests):
        method, uri = fill(random.choice(kind.urls or ("CONNECT -",)), random).split()
        seconds, up, down = (
            median * random.lognormvariate(0, kind.spread) for median in (kind.seconds, kind.bytes_up, kind.bytes_down)
        )
        yield Request(time, method, uri, seconds, round(up), round(down))
        time += seconds
