import base64
import json
import os
import re
import shutil
import subprocess
import time

import numpy as np
import polars as pl
import pytest

from domclust.steps.labels import Judgement, judge_cluster
from domclust.store.store import Store

FORMATS = ("list", "rpz", "squid", "zeek", "suricata", "stix", "misp")
NAMES = ["192.0.2.7", "2001:db8::7", "c2.evil.test", "docs.portal.test", "evil.test"]


@pytest.fixture
def judged(cli, visit):
    visit("http://www.evil.test/secret-path", "http://docs.portal.test/")
    visit("http://www.portal.test/", clients=12)
    cli("label", "set", "malicious", *NAMES, "--category", "botnet", "--note", "secret-note", "--expires", "30d")
    return cli


def check_with(program, *arguments):
    path = shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin")
    if not path:
        pytest.skip(f"{program} is not installed")
    done = subprocess.run([path, *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done
    return done.stdout + done.stderr


def test_a_list_has_the_names_as_judged(judged):
    assert judged("export", "list").out.split() == NAMES
    assert judged("export", "list", "--only", "names").out.split() == NAMES[2:]


def test_bind_loads_the_zone(judged, tmp_path):
    judged("label", "set", "malicious", "com.rpz-nsdname", ".".join(["a" * 60] * 4) + ".test", "_odd-.test")
    assert judged("export", "rpz", "-o", tmp_path / "zone").err.count("cannot hold") == 2
    loaded = check_with("named-checkzone", "-D", "rpz.example", tmp_path / "zone")
    assert sorted(re.findall(r"(\S+)\.rpz\.example\.\s+300 IN CNAME\s+\.$", loaded, re.MULTILINE)) == [
        *("*._odd-.test", "*.evil.test", "128.7.zz.db8.2001.rpz-ip", "32.7.2.0.192.rpz-ip"),
        *("_odd-.test", "c2.evil.test", "docs.portal.test", "evil.test"),
    ]


def test_the_serial_rises_even_if_the_clock_does_not(judged, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1_772_400_000)
    first, second = (int(re.search(r"SOA \S+ \S+ (\d+)", judged("export", "rpz").out)[1]) for _ in range(2))
    assert first < second < 2**32


def test_squid_parses_the_list_without_complaint(judged, tmp_path):
    judged("label", "set", "malicious", "http://-n.odd.test")
    judged("export", "squid", "-o", tmp_path / "acl")
    assert (tmp_path / "acl").read_text().split() == ["192.0.2.7", "[2001:db8::7]", "docs.portal.test", ".evil.test"]
    lines = ("http_port 127.0.0.1:3128", "visible_hostname localhost", f'acl bad dstdomain -n "{tmp_path}/acl"')
    (tmp_path / "squid.conf").write_text("\n".join([*lines, "http_access deny bad\n"]))
    assert not re.search("WARNING|ERROR", check_with("squid", "-k", "parse", "-f", tmp_path / "squid.conf"))


def test_zeek_and_suricata_get_the_hosts_that_were_seen(judged):
    header, *rows = (line.split("\t") for line in judged("export", "zeek").out.splitlines())
    assert header[:4] == ["#fields", "indicator", "indicator_type", "meta.source"]
    assert {len(row) for row in rows} == {len(header) - 1}
    kinds = dict.fromkeys(NAMES[:2], "Intel::ADDR") | dict.fromkeys([*NAMES[2:], "www.evil.test"], "Intel::DOMAIN")
    assert {row[0]: row[1] for row in rows} == kinds
    assert {base64.b64decode(line).decode() for line in judged("export", "suricata").out.split()} == kinds.keys()
    assert judged("export", "suricata", "--only", "addresses").out.split() == NAMES[:2]


def test_stix2_reads_the_bundle(judged):
    stix2 = pytest.importorskip("stix2")
    bundle = stix2.parse(judged("export", "stix").out, version="2.1")
    kinds = ["ipv4-addr", "ipv6-addr", *["domain-name"] * 3]
    assert [each.pattern for each in bundle.objects] == [
        f"[{k}:value = '{n}']" for k, n in zip(kinds, NAMES, strict=True)
    ]
    assert all(each.valid_until > each.valid_from for each in bundle.objects)


def test_pymisp_reads_the_event(judged):
    event = pytest.importorskip("pymisp").MISPEvent()
    event.load(judged("export", "misp").out)
    kinds = ["ip-dst", "ip-dst", "hostname", "hostname", "domain"]
    assert [(each.type, each.value) for each in event.attributes] == list(zip(kinds, NAMES, strict=True))


@pytest.mark.parametrize("form", ["stix", "misp"])
def test_ids_last_from_day_to_day(judged, monkeypatch, form):
    def lasting():
        return set(re.findall(r'"(?:id|uuid|created)": "[^"]+"', judged("export", form).out))

    before, tomorrow = lasting(), time.time() + 86400
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    judged("label", "set", "malicious", "evil.test", "--category", "trojan")
    assert lasting() == before
    judged("label", "set", "malicious", "another.test")
    assert lasting() > before


@pytest.mark.parametrize("form", FORMATS)
def test_no_note_client_or_path_leaves(judged, form):
    assert not re.search("secret|pc0", judged("export", form).out)


@pytest.mark.parametrize("form", FORMATS)
def test_an_empty_store_exports_an_empty_list(cli, tmp_path, form):
    Store(cli.store, create=True)
    assert cli.one("export", form, "-o", tmp_path / "out")["entries"] == 0
    assert form != "stix" or "objects" not in json.loads((tmp_path / "out").read_text())


def test_what_would_do_harm_is_withheld_and_named(cli, visit, tmp_path):
    visit("http://www.popular.test/", "http://www.busy.test/", "http://tenant.s3.amazonaws.com/", clients=12)
    (cli.store / "settings.toml").write_text('ignore_domains = ["own.test"]')
    cli("label", "set", "legitimate", "www.mixed.test", "both.test")
    never = [
        "co.uk",
        "duckdns.org",
        "wpad",
        "nas.local",
        "10.0.0.1",
        "mixed.test",
        "http://both.test/x",
        "www.own.test",
    ]
    forceable = ["amazonaws.com", "github.com", "popular.test", "www.busy.test"]
    cli("label", "set", "malicious", *never, *forceable, "rare.popular.test")
    done = cli("export", "list", "--quiet")
    assert done.out.split() == ["rare.popular.test"]
    assert done.err.count("Withheld") == len(never) + len(forceable)
    assert "amazonaws.com: 12 clients" in done.err
    assert cli("export", "list", "--force").out.split() == sorted([*forceable, "rare.popular.test"])


def test_only_what_an_analyst_saw_is_exported_unless_asked(cli):
    cli("label", "set", "legitimate", "fine.test")
    members = ["fine.test", "seen.test", "unseen.test"]
    judge_cluster(Store(cli.store), 1, members, Judgement("malicious"), members[:2])
    cli("label", "import", "-", "--feed", "one", stdin="listed.test\nhttp://www.fine.test/x\nhttp://docs.google.com/x")
    done = cli("export", "list")
    assert done.out.split() == ["seen.test"]
    assert re.search("1 more.*--include cluster\n.*3 more.*--include feed", done.err)
    everything = cli("export", "list", "--include", "cluster", "--include", "feed")
    assert everything.out.split() == ["listed.test", "seen.test", "unseen.test"]


def test_propagated_verdicts_are_counted_and_added_on_request(trained, tmp_path):
    rows = trained.json("label", "propagate")
    guessed = {row["domain"] for row in rows if (row["verdict"], row["source"]) == ("malicious", "propagated")}
    assert guessed
    assert trained.one("export", "list", "-o", tmp_path / "out")["left_out"] == {"propagated": len(guessed)}
    judged = set((tmp_path / "out").read_text().split())
    more = trained.one("export", "list", "-o", tmp_path / "out", "--include", "propagated")
    assert {*(tmp_path / "out").read_text().split(), *(row["name"] for row in more["withheld"])} >= judged | guessed


def test_embeddings_are_unit_vectors_in_parquet(trained, tmp_path):
    trained("export", "embeddings", "-o", tmp_path / "out.parquet")
    table = pl.read_parquet(tmp_path / "out.parquet")
    assert dict(table.select("domain", "cluster").rows()) == {
        row["domain"]: row["cluster"] for row in trained.json("cluster")
    }
    assert np.allclose(np.linalg.norm(table["embedding"].to_numpy(), axis=1), 1, atol=0.01)
