"""What is stored, how the steps read it, and its upkeep."""

import json
from datetime import date

import duckdb
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from benchmarks.generate import Traffic, write_zeek
from domclust.bags import nesting
from domclust.logs.columns import FLOW_FEATURES
from domclust.steps import tidy, traffic
from domclust.store import parts

DAY = 1440


def test_other_tools_read_the_hierarchy_and_find_no_secret(cli, logs, monkeypatch):
    monkeypatch.setattr(nesting, "ROW_LIMIT", 2)
    url = "http://pat:hunter2@www.shop.example/a/b?keyword=hats&api_key=hunter2"
    cli("ingest", logs.write("log", "time,client,url,referrer\n" + f"1,pc,{url},{url}\n" * 3))
    bags = duckdb.sql(f"SELECT day, domain, client, connections FROM '{cli.store}/bags/*/*.parquet'").fetchall()
    assert [(*bag[:3], len(bag[3])) for bag in bags] == [(date(1970, 1, 1), "shop.example", "pc", n) for n in (2, 1)]
    tokens = {"host": ["www", "shop", "example"], "path": ["a", "b"], "query": ["keyword=hats", "api_key=xxxxxx0"]}
    assert bags[0][3][0].items() >= tokens.items()
    assert all("hunter" not in str(pl.read_parquet(path).rows()) for path in cli.store.rglob("*.parquet"))
    assert b"hunter" not in (cli.store / "catalog.sqlite").read_bytes()


def test_summaries_agree_with_the_connections(cli, logs):
    write_zeek(logs.folder, Traffic(requests=4000, domains=60, days=3))
    cli("ingest", logs.folder)
    store, rows = logs.open(), logs.stored()
    totals = (
        rows.group_by("domain").agg(pl.col(FLOW_FEATURES).sum(), connections=pl.len().cast(pl.Int64)).sort("domain")
    )
    assert_frame_equal(traffic.totals(store).select(totals.columns), totals)
    assert traffic.pairs(store).collect().n_unique(["domain", "client"]) == rows.n_unique(["domain", "client"])
    assert traffic.hosts(store).rows() == rows.group_by("domain", "host").len().sort("domain", "host").rows()
    sample = traffic.sample(store)
    assert (
        sample.group_by("domain").len().sort("domain")["len"].to_list() == totals["connections"].clip(0, 32).to_list()
    )
    assert sample.equals(traffic.sample(store))
    assert len(sample.join(rows, on=["time", "client", "path"])) == len(sample)
    one, day = totals["domain"][7], date(2025, 3, 4)
    found = pl.concat(traffic.connections(store, domains=[one], since=day, until=day, columns=["time"]))
    assert len(found) == len(rows.filter(pl.col("time").dt.date() == day, domain=one))
    assert traffic.totals(store, domains=[]).is_empty()


def test_a_sample_keeps_the_odd_request_and_spreads_over_days(cli, logs):
    rows = [f"{n * 120},pc{n % 50},http://a.example/index.html\n" for n in range(30_000)]
    rows[12_345] = "1481400,pc1,http://a.example/x/gate.php?id=1234567890\n"
    cli("ingest", logs.write("log", "time,client,url\n" + "".join(rows)))
    sample = traffic.sample(logs.open())
    assert len(sample) == 32 and "/x/gate.php" in sample["path"]
    assert sample["client"].n_unique() > 20 and sample["time"].dt.date().n_unique() > 15


def test_ignore_lists_apply_to_what_is_stored(cli, logs):
    rows = [
        "1,10.0.0.1,,a.example,1",
        "2,10.9.0.1,scan,a.example,20",
        "3,10.0.0.1,,www.ours.example,1",
        "4,pc,Robot,b.example,1",
    ]
    cli("ingest", logs.write("log", "\n".join(["time,client,user,host,bytes_up", *rows, ""])))
    (cli.store / "settings.toml").write_text(
        'ignore_domains = ["Ours.example"]\nignore_clients = ["10.9.0.0/16", "robot"]'
    )
    store = logs.open()
    assert traffic.totals(store).select("domain", "bytes_up").rows() == [("a.example", 1)]
    assert len(traffic.sample(store)) == len(traffic.pairs(store).collect()) == len(logs.stored()) == 1


def test_tidy_merges_parts_without_changing_what_is_read(cli, logs, monkeypatch):
    for number in (1, 2, 3, DAY):
        cli("ingest", logs.write(f"log{number}", logs.squid([number])))
    store, before = logs.open(), logs.stored()
    assert tidy.tidy(store) == 3
    monkeypatch.setattr(tidy, "TINY_BATCHES", 2)
    assert tidy.tidy(store) == 2 and tidy.tidy(store) == 0
    assert logs.stored().equals(before) and parts.generation(store) == 4
    assert traffic.totals(store, after=2)["connections"].to_list() == [2]
    assert traffic.sample(store, after=2)["path"].to_list() == ["/3", f"/{DAY}"]
    files = sorted(path.relative_to(cli.store).as_posix() for path in cli.store.glob("bags/*/*"))
    assert json.loads((cli.store / "manifest.json").read_text())["parts"] == files and len(files) == 2


def test_a_reader_outlives_the_parts_that_are_replaced_under_it(cli, logs, monkeypatch):
    monkeypatch.setattr("domclust.store.part_files.CHUNK_ROWS", 1)
    cli("ingest", logs.write("log", logs.squid([1, DAY])))
    store = logs.open()
    chunks, pairs = traffic.connections(store), traffic.pairs(store)
    next(chunks)
    cli("imports", "undo", 1)
    assert not list(cli.store.glob("bags/*"))
    assert len(next(chunks)) == 1 and len(pairs.collect()) == 2
    tidy.tidy(store)
    assert not list(cli.store.rglob("*.parquet"))


def test_prune_keeps_verdicts_and_their_samples_and_the_logs_stay_known(cli, logs):
    logs.write("log", logs.squid([1, 2], "judged.example") + logs.squid([3], "old.example") + logs.squid([DAY]))
    cli("ingest", logs.folder)
    cli("label", "set", "malicious", "judged.example")
    assert cli.one("prune", "--older-than", "2025-03-03", "--dry-run")["connections"] == 3
    assert len(logs.stored()) == 4
    assert [cli.one("prune", "--older-than", "2025-03-03")["connections"] for _ in range(2)] == [3, 0]
    assert traffic.sample(logs.open())["domain"].to_list() == ["judged.example"] * 2 + ["shop.example"]
    assert cli.one("label", "list")["domain"] == "judged.example"
    assert cli.one("ingest", logs.folder)["connections"] == 0
    assert cli.one("status").items() >= {"connections": 1, "domains": 1}.items()
    assert all("old.example" not in pl.read_parquet(path)["domain"] for path in cli.store.rglob("*.parquet"))


@pytest.mark.parametrize("pattern", ["bags/*/*", "summaries/*.totals.*", "flows/*"])
def test_a_damaged_file_is_named_and_can_be_repaired(cli, logs, pattern):
    cli("ingest", logs.zeek("http.log", {}), logs.zeek("conn.log", {}))
    before, (path,) = logs.stored(), cli.store.glob(pattern)
    path.write_bytes(path.read_bytes()[:100])
    done = cli("imports", "check", code=1)
    assert path.name in done.out
    cli(*done.err.split("`")[1].split()[1:])
    cli("ingest", logs.folder)
    cli("imports", "check")
    assert logs.stored().equals(before)
