"""Seeded, realistic Zeek logs: long-tailed domains and clients, families that share a URL template, keep-alive.

Example: python -m benchmarks.generate /tmp/logs --requests 2000000 --domains 30000
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import polars as pl

CHUNK = 200_000
REQUESTS_A_FLOW = 2.5
WORDS = pl.Series(
    [a + b + c + d for a in "bcdfgklmnprstv" for b in "aeiou" for c in "dlmnrstx" for d in ("", "a", "er", "io", "y")]
)
SUFFIXES = pl.Series(["example", "test"])
EXTENSIONS = pl.Series(["", "", ".js", ".png", ".php", ".json", ".css", ".html", ".gif", ".cab"])
TYPES = pl.Series(["text/plain", "text/json", "text/javascript", "image/png", "text/html"] * 2)
AGENTS = pl.Series(
    [
        f"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/{n}.0.0.0 Safari/537.36"
        for n in range(118, 130)
    ]
    + [f"{word}-agent/{n}.1" for n, word in enumerate(WORDS.gather_every(140))]
)
HISTORIES = pl.Series(["ShADadFf", "ShADadfF", "ShADadFf", "ShADadR", "ShADadfr", "ShADadtFf"])
ENDS = "ts uid id.orig_h id.orig_p id.resp_h id.resp_p"
HTTP = f"""{ENDS} trans_depth method host uri referrer version user_agent origin request_body_len response_body_len
    status_code status_msg info_code info_msg tags username password proxied orig_fuids orig_filenames orig_mime_types
    resp_fuids resp_filenames resp_mime_types""".split()
CONN = f"""{ENDS} proto service duration orig_bytes resp_bytes conn_state local_orig local_resp missed_bytes history
    orig_pkts orig_ip_bytes resp_pkts resp_ip_bytes tunnel_parents""".split()
TYPE_NAMES = {"ts": "time", "duration": "interval", "id.orig_p": "port", "id.resp_p": "port"}


@dataclass(frozen=True)
class Traffic:
    """Domains are the same for every `start` and `seed`, but for a `churn` share that is replaced each day.

    `shape` is typical, giant (one domain has half of the requests) or singletons (each request has its own domain).
    """

    requests: int = 100_000
    domains: int = 3000
    clients: int = 2000
    start: datetime = datetime(2025, 3, 3, tzinfo=UTC)
    days: float = 1.0
    shape: str = "typical"
    churn: float = 0.03
    seed: int = 0


def write_zeek(folder: Path, traffic: Traffic, files: int = 1) -> None:
    """http.log and conn.log, or with several `files`, http.0001.log and so on."""
    folder.mkdir(parents=True, exist_ok=True)
    started = set()
    for index, (http, conn) in enumerate(chunks(traffic, min(CHUNK, -(-traffic.requests // files)))):
        number = index * min(CHUNK, -(-traffic.requests // files)) * files // traffic.requests
        for name, table in (("http", http), ("conn", conn)):
            path = folder / (f"{name}.log" if files == 1 else f"{name}.{number:04}.log")
            with path.open("ab" if path in started else "wb") as file:
                if path not in started:
                    file.write(_header(name, table).encode())
                table.write_csv(
                    file, include_header=False, separator="\t", null_value="-", quote_style="never", float_precision=6
                )
            started.add(path)


def chunks(traffic: Traffic, size: int = CHUNK) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    """Rows of http.log and of conn.log, in order of time."""
    for done in range(0, traffic.requests, size):
        rng = np.random.default_rng([traffic.seed, int(traffic.start.timestamp()), done])
        count = min(size, traffic.requests - done)
        requests = _requests(rng, _flows(rng, traffic, done, count), count)
        yield _columns(requests.sort("ts"), HTTP), _columns(_conn(requests), CONN)


def family_of(rank: np.ndarray, domains: int) -> np.ndarray:
    """The true family of each domain. Its rank is the number in its name, modulo `domains`."""
    return (max(20, domains // 30) * (_trait(rank, 3, 10_000) / 10_000) ** 2).astype(np.int64)


def _flows(rng: np.random.Generator, traffic: Traffic, done: int, requests: int) -> pl.DataFrame:
    count = requests if traffic.shape == "singletons" else max(1, int(requests / REQUESTS_A_FLOW))
    times = traffic.start.timestamp() + (done + rng.random(count) * requests) / traffic.requests * traffic.days * 86400
    rank = (traffic.domains ** rng.random(count)).astype(np.int64)  # Zipf's law
    rank = np.where(rng.random(count) < 0.15, rng.integers(0, traffic.domains, count), rank)
    if traffic.shape == "giant":
        rank[rng.random(count) < 0.5] = 0
    age = (times // 86400 * traffic.churn + _trait(rank, 1, 1000) / 1000).astype(np.int64) * (
        rank > traffic.domains // 20
    )
    domain = rank + traffic.domains * age
    if traffic.shape == "singletons":
        rank = domain = done + np.arange(count)
    # A popular domain is everyone's, and a rare one has a few clients of its own.
    anyone = (traffic.clients * rng.random(count) ** 2).astype(np.int64)
    client = (
        _trait(domain, 2, traffic.clients) * (rank > 100) + anyone % (2 + 50 * traffic.clients // (rank + 1))
    ) % traffic.clients
    family = family_of(rank, traffic.domains)
    name = _word(domain, 4) + _word(domain, 5) + pl.Series(domain).cast(pl.String)
    browser = _trait(family, 6, 3) > 0
    return pl.DataFrame(
        {
            "start": times,
            "family": family,
            "uid": "C" + _letters(rng, count, 17),
            "id.orig_h": _address(10, client + 257),
            "id.orig_p": rng.integers(32768, 61000, count),
            "id.resp_h": _address(198, 18 * 65536 + _trait(domain, 7, 131072)),
            "host": _word(family * 3 + rng.integers(0, 3, count), 8)
            + "."
            + name
            + "."
            + SUFFIXES[_trait(family, 9, 2)],
            "user_agent": AGENTS[np.where(browser, _trait(client, 10, 12), _trait(family, 11, len(AGENTS)))],
            "referrer": ("http://www." + _word(rng.integers(0, 500, count), 12) + ".example/").set(
                pl.Series(~browser), None
            ),
            "history": HISTORIES[(family + (rng.random(count) < 0.2)) % len(HISTORIES)],
        }
    )


def _requests(rng: np.random.Generator, flows: pl.DataFrame, count: int) -> pl.DataFrame:
    rows = flows[np.sort(np.concatenate([np.arange(len(flows)), rng.integers(0, len(flows), count - len(flows))]))]
    family = rows["family"].to_numpy()
    template = family * 2 + (rng.random(count) < 0.25)

    def value(slot: int) -> pl.Series:
        kinds = [_word(rng.integers(0, 200, count), 13), pl.Series(rng.integers(0, 10**9, count)).cast(pl.String)]
        kinds += [_letters(rng, count, 16, b"0123456789abcdef"), _letters(rng, count, 22)]
        return pl.concat(kinds)[_trait(template, slot, len(kinds)) * count + np.arange(count)]

    def optional(slot: int, texts: pl.Series) -> pl.Series:
        return texts.set(pl.Series(_trait(template, slot, 3) == 0), "")

    path = "/" + _word(template, 20) + optional(21, "/" + _word(template, 22)) + optional(23, "/" + value(24))
    query = "?" + _word(template, 25) + "=" + value(26) + optional(27, "&" + _word(template, 28) + "=" + value(29))
    token = ("&token=" + _letters(rng, count, 20)).set(pl.Series(_trait(template, 30, 50) > 0), "")
    kind, post = _trait(template, 31, len(EXTENSIONS)), _trait(template, 32, 6) == 0
    return rows.with_columns(
        trans_depth=pl.int_range(1, pl.len() + 1).over("uid"),
        uri=path + EXTENSIONS[kind] + (query + token).set(pl.Series(_trait(template, 33, 5) == 0), ""),
        method=pl.Series(["GET", "POST"])[post.astype(int)],
        request_body_len=post * rng.lognormal(4 + _trait(template, 34, 4), 0.5).astype(np.int64),
        response_body_len=rng.lognormal(4 + _trait(template, 35, 8), 0.7).astype(np.int64),
        status_code=rng.choice([200, 304, 404], count, p=[0.9, 0.08, 0.02]),
        resp_fuids="F" + _letters(rng, count, 17),
        resp_mime_types=TYPES[kind],
        version=pl.lit("1.1"),
        status_msg=pl.lit("OK"),
        tags=pl.lit("(empty)"),
        **{"id.resp_p": 80},
    ).with_columns(ts=pl.col("start") + (pl.col("trans_depth") - pl.Series(rng.random(count))) * 0.4)


def _conn(requests: pl.DataFrame) -> pl.DataFrame:
    flows = requests.group_by("uid", maintain_order=True).agg(
        pl.col("id.orig_h", "id.orig_p", "id.resp_h", "id.resp_p", "history").first(),
        ts=pl.col("start").first(),
        duration=pl.col("ts").max() - pl.col("start").first() + 0.1,
        orig_bytes=(pl.col("request_body_len") + 400).sum(),
        resp_bytes=(pl.col("response_body_len") + 250).sum(),
    )
    fixed = {
        "proto": "tcp",
        "service": "http",
        "conn_state": "SF",
        "local_orig": "T",
        "local_resp": "F",
        "missed_bytes": 0,
    }
    for side in ("orig", "resp"):
        packets = pl.col(f"{side}_bytes") // 1400 + 4
        flows = flows.with_columns(
            packets.alias(f"{side}_pkts"), (pl.col(f"{side}_bytes") + 40 * packets).alias(f"{side}_ip_bytes")
        )
    return flows.with_columns(**{name: pl.lit(value) for name, value in fixed.items()}).sort(
        pl.col("ts") + pl.col("duration")
    )


def _columns(table: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    return table.select(name if name in table else pl.lit(None, pl.String).alias(name) for name in names)


def _header(name: str, table: pl.DataFrame) -> str:
    types = [TYPE_NAMES.get(column.name, "count" if column.dtype.is_integer() else "string") for column in table]
    lines = [["#separator \\x09"], ["#set_separator", ","], ["#empty_field", "(empty)"], ["#unset_field", "-"]]
    lines += [["#path", name], ["#open", "2025-01-01-00-00-00"], ["#fields", *table.columns], ["#types", *types]]
    return "".join("\t".join(line) + "\n" for line in lines)


def _trait(ids: np.ndarray, slot: int, choices: int) -> np.ndarray:
    """A choice that looks random, and is always the same for an id."""
    mixed = (ids.astype(np.uint64) * np.uint64(64) + np.uint64(slot)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return (mixed >> np.uint64(33)).astype(np.int64) % choices


def _word(ids: np.ndarray, slot: int) -> pl.Series:
    return WORDS[_trait(ids, slot, len(WORDS))]


def _letters(rng: np.random.Generator, count: int, length: int, alphabet: bytes = b"") -> pl.Series:
    letters = np.frombuffer(alphabet or bytes(filter(lambda code: chr(code).isalnum(), range(128))), np.uint8)
    lines = np.full((count, length + 1), ord("\n"), np.uint8)
    lines[:, :length] = letters[rng.integers(0, len(letters), (count, length), np.uint8)]
    return pl.read_lines(lines.tobytes()).to_series()


def _address(first: int, numbers: np.ndarray) -> pl.Series:
    number = pl.Series(numbers)
    return pl.select(
        pl.concat_str(first, number // 65536, number // 256 % 256, number % 256, separator=".")
    ).to_series()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog=Traffic.__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, default=1)
    for field in fields(Traffic):
        as_time = lambda text: datetime.fromisoformat(text).replace(tzinfo=UTC)  # noqa: E731
        parser.add_argument(
            f"--{field.name}", type=as_time if field.name == "start" else field.type, default=field.default
        )
    options = vars(parser.parse_args())
    folder, files = options.pop("folder"), options.pop("files")
    write_zeek(folder, Traffic(**options), files)


if __name__ == "__main__":
    main()
