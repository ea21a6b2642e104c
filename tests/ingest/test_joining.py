"""Zeek's three logs become one table, in whatever order and pieces they arrive."""

import itertools

import pytest

from benchmarks.generate import Traffic, chunks, write_zeek
from domclust.logs import text
from domclust.steps import traffic
from domclust.steps.intake import merging
from domclust.store.parts import generation

TOTALS = {"bytes_up": 1000, "bytes_down": 7001, "packets_up": 11, "packets_down": 13, "duration": pytest.approx(9)}
TOTALS |= {"tcp_connections": 1, "syn_up": 1, "synack_down": 1, "fin_up": 1, "fin_down": 1, "rst_up": 0}


@pytest.mark.parametrize("order", [["abc"], *itertools.permutations("abc")], ids="-".join)
def test_keep_alive_shares_add_up_to_the_conn_row(cli, logs, order):
    files = {
        "a": logs.zeek("http.1.log", {"ts": 1, "response_body_len": 5000}, {"ts": 2}),
        "b": logs.zeek("http.2.log", {"ts": 3}),
        "c": logs.zeek("conn.log", {}),
    }
    for names in order:
        cli("ingest", *(files[name] for name in names))
    assert logs.stored()["bytes_down"].to_list() == [6268, 366, 367]
    assert traffic.totals(logs.open()).select(*TOTALS).to_dicts() == [TOTALS]


def test_later_runs_leave_the_shares_of_a_long_connection_alone(cli, logs):
    for hour in (0, 2, 4):
        cli("ingest", logs.zeek(f"http.{hour}.log", {"ts": hour * 3600}))
    cli("ingest", logs.zeek("conn.log", {"duration": 4 * 3600}))
    cli("ingest", logs.zeek("http.5.log", {"ts": 4.5 * 3600, "uid": "C2"}))
    assert logs.stored()["bytes_down"].to_list() == [2334, 2333, 2334, 10]


def test_all_of_zeeks_logs_in_one_stream(cli, logs):
    stream = b"".join(
        logs.zeek(f"{name}.log", *[{}] * n).read_bytes() for name, n in (("dns", 9), ("http", 1), ("conn", 1))
    )
    assert cli.one("ingest", "-", stdin=stream)["skipped"] == {"not a web request": 9}
    assert logs.stored()["bytes_down"].to_list() == [7001]


def test_a_late_conn_row_adds_nothing_and_can_be_undone(cli, logs):
    cli("ingest", logs.zeek("http.log", {}, {"ts": 1}))
    before, mark = logs.stored(), generation(logs.open())
    assert cli.one("ingest", logs.zeek("conn.log", {}))["connections"] == 0
    store = logs.open()
    assert generation(store) > mark
    assert traffic.totals(store, after=mark).is_empty() and traffic.rewritten(store) == 0
    cli("imports", "undo", 2)
    assert logs.stored().equals(before)


@pytest.mark.parametrize("order", [["hsc"], ["s", "h", "c"], ["c", "h", "s"]], ids="-".join)
def test_a_tunnel_counts_once_and_belongs_to_the_requested_host(cli, logs, order):
    proxy = {"id.resp_h": "10.0.0.9", "id.resp_p": 3128}
    files = {
        "h": logs.zeek("http.log", proxy | {"method": "CONNECT", "host": "-", "uri": "www.shop.example:8443"}),
        "s": logs.zeek("ssl.log", proxy | {"ja3": "abc"}),
        "c": logs.zeek("conn.log", proxy | {"local_orig": "F", "local_resp": "T"}),
    }
    for names in order:
        cli("ingest", *(files[name] for name in names))
    columns = ("host", "path", "server_ip", "server_port", "tls_fingerprint", "bytes_down")
    assert logs.stored().select(columns).rows() == [("www.shop.example", None, None, 8443, "abc", 7001)]


def test_a_row_without_a_host_uses_its_server(cli, logs):
    cli("ingest", logs.zeek("ssl.log", {"server_name": "-", "id.resp_h": "2001:0DB8:0:0:0:0:0:1"}))
    assert logs.stored().select("domain", "scheme").rows() == [("2001:db8::1", "https")]


def test_a_target_names_the_host_only_if_it_is_a_whole_url(cli, logs):
    targets = ["index.html", "/go?to=http://other.example/", "http://other.example:81/"]
    cli("ingest", logs.zeek("http.log", *({"ts": n, "uri": uri} for n, uri in enumerate(targets))))
    assert logs.stored().select("domain", "path", "server_ip", "server_port").rows() == [
        ("shop.example", "/index.html", "192.0.2.1", 80),
        ("shop.example", "/go", "192.0.2.1", 80),
        ("other.example", "/", None, 81),
    ]


def test_a_reused_uid_joins_the_flow_of_its_own_time(cli, logs):
    logs.zeek("http.log", {}, {"ts": 86400})
    logs.zeek("conn.log", {"resp_bytes": 1}, {"ts": 86400, "resp_bytes": 2})
    cli("ingest", logs.folder)
    assert logs.stored()["bytes_down"].to_list() == [1, 2]


def test_inbound_requests_and_other_logs_are_left_out(cli, logs, monkeypatch):
    monkeypatch.setenv("DOMCLUST_LOCAL_NETWORKS", "10.0.0.0/8")
    logs.zeek("http.log", {}, {"uid": "C2"}, {"uid": "C3", "id.orig_h": "203.0.113.5", "id.resp_h": "10.0.0.80"})
    logs.zeek("conn.log", {"uid": "C2", "local_orig": "F", "local_resp": "T"})
    logs.zeek("dns.log", {"query": "a.example"})
    result = cli.one("ingest", logs.folder)
    assert (result["connections"], result["skipped"]) == (1, {"inbound request": 2})
    assert result["passed_over"] == {"not a web log": 1}


def test_the_result_does_not_depend_on_the_size_of_chunks_and_batches(make_cli, logs, monkeypatch, tmp_path):
    write_zeek(logs.folder, generated := Traffic(requests=3000, domains=50, days=2))
    make_cli(logs.store)("ingest", logs.folder)
    whole = logs.stored()
    monkeypatch.setattr(text, "BLOCK", 200_000)
    monkeypatch.setattr(merging, "BATCH_ROWS", 700)
    monkeypatch.setattr(merging, "BUCKET_ROWS", 1000)
    logs.store = tmp_path / "pieces"
    make_cli(logs.store)("ingest", logs.folder)
    assert logs.stored().equals(whole)
    assert whole["bytes_down"].sum() == sum(conn["resp_bytes"].sum() for _, conn in chunks(generated))
