"""One request, as each product logs it."""

import json
from datetime import UTC, datetime

import polars as pl
import pytest

from domclust.logs.columns import FLOW_FEATURES

URL = "http://www.shop.example/cart/add?item=7"
SAME = {
    "time": datetime(2025, 3, 2, 12, tzinfo=UTC),
    "client_ip": "10.0.0.1",
    "domain": "shop.example",
    "host": "www.shop.example",
    "path": "/cart/add",
    "query": "item=7",
}
SIZES = {"bytes_up": 300, "bytes_down": 4000}
FLOW = (
    SIZES
    | {"server_port": 80}
    | {"duration": 2, "packets_up": 5, "packets_down": 6, "tcp_connections": 1, "client_port": 50000}
)
FLAGS = {"syn_up": 1, "synack_down": 1, "rst_up": 0, "rst_down": 1, "fin_up": 1, "fin_down": 0}
SYSLOG = "<134>Mar  2 12:00:05 gateway logger[7]: "


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


ZEEK = {"ts": "2025-03-02T12:00:00.000000Z", "uid": "C1", "id": {"orig_h": "10.0.0.1", "orig_p": 50000, "resp_p": 80}}
EVE = {"timestamp": "2025-03-02T07:00:00.000000-0500", "flow_id": 2**50 + 1, "src_ip": "10.0.0.1", "proto": "TCP"}
EVE |= {"src_port": 50000, "dest_ip": "192.0.2.1", "dest_port": 80}
PAN = "1,2025/03/02 12:00:09,007,{},1,2025/03/02 12:00:00,10.0.0.1,192.0.2.1,,,web,pat,,,,,,,,,,77,1,50000,80,"
FORTI = (
    "date=2025-03-02 tz=UTC+2:00 sessionid=77 srcip=10.0.0.1 srcport=50000 dstip=192.0.2.1 dstport=80 proto=6 logid=1"
)
CEF = (
    "CEF:0|{}|Web\\|Gateway|1|7|Visit|3|rt=Mar 02 2025 13:00:00 dtz=Europe/Prague src=10.0.0.1 act=Blocked "
    "requestClientApplication=Tool 1.0 (x) request=http://www.shop.example/cart/add?item\\=7 in={} out={}\n"
)
CASES = {
    "columns": (
        f"Time;Client;URL;Bytes Up;bytes_down;duration\n02.03.2025 12:00;10.0.0.1;{URL};300;4.000;0,5\n",
        SIZES | {"duration": 0.5, "server_port": None},
    ),
    "columns in JSON": (
        lines({"time": 1740916800000, "client": "10.0.0.1", "url": URL, "user": "pat"}),
        {"client": "pat"},
    ),
    "zeek": (
        lines(
            ZEEK | {"_path": "dns", "query": "www.shop.example"},
            ZEEK
            | {
                "_path": "http",
                "host": "WWW.Shop.Example:80",
                "uri": "/cart/add?item=7",
                "resp_mime_types": ["a/b", "c/d"],
            },
            ZEEK
            | {"_path": "conn", "proto": "tcp", "duration": 2.0, "orig_bytes": 300, "resp_bytes": 4000}
            | {"orig_pkts": 5, "resp_pkts": 6, "history": "ShADadFr"},
        ),
        FLOW | FLAGS | {"content_type": "a/b", "protocol": 6},
    ),
    "suricata": (
        lines(
            EVE | {"event_type": "alert", "http": {"hostname": "www.shop.example", "url": "/again"}},
            EVE | {"event_type": "http", "http": {"hostname": "www.shop.example", "url": "/cart/add?item=7"}},
            EVE
            | {"event_type": "flow", "tcp": {"tcp_flags_ts": "1b", "tcp_flags_tc": "1e"}}
            | {
                "flow": {
                    "pkts_toserver": 5,
                    "pkts_toclient": 6,
                    "bytes_toserver": 300,
                    "bytes_toclient": 4000,
                    "start": EVE["timestamp"],
                    "end": "2025-03-02T07:00:02.000000-0500",
                }
            },
        ),
        FLOW | FLAGS | {"server_ip": "192.0.2.1"},
    ),
    "squid": (
        f"1740916802.000   2000 10.0.0.1 TCP_DENIED/403 4000 GET {URL} pat FIRSTUP_PARENT/10.9.9.9 text/html\n",
        {"duration": 2, "bytes_up": None, "bytes_down": 4000, "action": "blocked", "client": "pat", "server_ip": None},
    ),
    "squid behind syslog": (
        f"{SYSLOG}1740916800.000 0 10.0.0.1 TCP_MISS/200 4000 GET {URL} - HIER_DIRECT/192.0.2.1 text/html\n",
        {"server_port": 80, "action": "allowed", "server_ip": "192.0.2.1", "status": 200},
    ),
    "squid combined": (
        f'10.0.0.1 - - [02/Mar/2025:13:00:00 +0100] "GET {URL} HTTP/1.1" 200 4000 "-" "Tool 1.0" '
        "TCP_MISS:HIER_DIRECT\n",
        {"bytes_down": 4000, "duration": None, "user_agent": "Tool 1.0", "referrer": None},
    ),
    "w3c": (
        "#Software: SGOS\n#Fields: date time time-taken c-ip cs-uri-scheme cs-host cs-uri-port cs-uri-path "
        "cs-uri-query cs(User-Agent) sc-filter-result s-ip sc-bytes cs-bytes\n"
        "2025-03-02 12:00:00 2000 10.0.0.1 http www.shop.example 80 /cart/add ?item=7 "
        '"Tool 1.0" DENIED 10.9.9.9 4000 300\n',
        SIZES | {"duration": 2, "user_agent": "Tool 1.0", "action": "blocked", "server_ip": None},
    ),
    "w3c from WSA": (
        f"#Fields: timestamp x-elapsed-time c-ip sc-bytes cs-url\n1740916800.000 2000 10.0.0.1 4000 {URL}\n",
        {"duration": 2, "bytes_down": 4000},
    ),
    "w3c as pairs": (
        '<134>1 2025-03-02T12:00:00.000Z proxy c-ip=10.0.0.1 cs-User-Agent="x c-ip=10.6.6.6" cs-host=www.shop.example '
        "cs-uri-scheme=http cs-uri-path=/cart/add cs-uri-query=?item=7 cs-bytes=300 sc-bytes=4000 time-taken=2000\n",
        SIZES | {"duration": 2, "user_agent": "x c-ip=10.6.6.6"},
    ),
    "zscaler": (
        "Sun Mar  2 12:00:00 2025\tprotocol=HTTP\tClientIP=10.0.0.1\turl=www.shop.example/cart/add?item=7\t"
        "user=Main Office\t"
        "requestsize=300\tresponsesize=4000\tclienttranstime=2000\trefererURL=None\tuseragent=Tool 1.0\n",
        SIZES | {"duration": 2, "client": "10.0.0.1", "referrer": None, "user_agent": "Tool 1.0"},
    ),
    "zscaler in JSON": (
        lines(
            {
                "sourcetype": "nss",
                "event": {
                    "datetime": "2025-03-02 12:00:00",
                    "cip": "10.0.0.1",
                    "url": URL,
                    "reqsize": "300",
                    "respsize": "4000",
                    "devicehostname": "pc7",
                },
            }
        ),
        SIZES | {"client": "pc7"},
    ),
    "paloalto": (
        SYSLOG
        + PAN.format("THREAT,url")
        + '0,0,0x0,tcp,block-url,"www.shop.example/cart/add?item=7",,,,,,,,,,text/html\n'
        + SYSLOG
        + PAN.format("TRAFFIC,end")
        + "0,0,0x0,tcp,allow,4300,300,4000,11,2025/03/02 12:00:00,2,any,0,1,0,,,0,5,6\n",
        FLOW | {"client": "pat", "action": "blocked"},
    ),
    "fortigate": (
        f'{FORTI} time=14:00:00 type=utm subtype=webfilter hostname="www.shop.example" url="/cart/add?item=7"\n'
        f"{FORTI} time=14:00:02 type=traffic duration=2 sentbyte=300 rcvdbyte=4000 sentpkt=5 rcvdpkt=6\n"
        f"{FORTI} time=14:00:01 type=traffic duration=1 sentbyte=200 rcvdbyte=1000 sentpkt=2 rcvdpkt=2\n",
        FLOW,
    ),
    "cef": (SYSLOG + CEF.format("Example", 300, 4000), SIZES | {"user_agent": "Tool 1.0 (x)", "action": "blocked"}),
    "cef from Zscaler": (CEF.format("Zscaler", 4000, 300), SIZES),
    "ecs": (
        lines(
            {
                "@timestamp": "2025-03-02T12:00:00Z",
                "source": {"ip": ["10.0.0.1"], "bytes": 300},
                "url.full": URL,
                "destination.bytes": "4000",
                "event": {"duration": 2 * 10**9},
            }
        ),
        SIZES | {"duration": 2},
    ),
    "cim": (
        f"_time,Web.src,Web.url,Web.user,Web.bytes_in,Web.bytes_out,Web.duration,Web.status\n"
        f'2025-03-02T13:00:00.000+0100,10.0.0.1,{URL},unknown,4000,300,2000,"200\n302"\n',
        SIZES | {"duration": 2, "client": "10.0.0.1", "status": 200},
    ),
    "ocsf": (
        lines(
            {
                "class_uid": 4002,
                "time": 1740916800000,
                "duration": 2000,
                "src_endpoint": {"ip": "10.0.0.1"},
                "http_request": {"url": {"url_string": URL}},
                "traffic": {"bytes_out": 300, "bytes_in": 4000},
                "connection_info": {"flag_history": "ShFr"},
            }
        ),
        SIZES | FLAGS | {"duration": 2},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_request_is_read_rightly(cli, logs, case):
    text, expected = CASES[case]
    cli("ingest", logs.write("log", text))
    (row,) = logs.stored().to_dicts()
    assert {name: row[name] for name in SAME | expected} == SAME | expected
    assert row["source"] == case.split()[0]


def test_parquet_carries_all_features(cli, logs):
    features = {name: number for number, name in enumerate(FLOW_FEATURES, 1)}
    table = pl.DataFrame({"time": [SAME["time"]], "client": "pc", "host": "Bücher.Example."} | features)
    table.write_parquet(path := logs.folder / "a[1].parquet")
    assert [cli.one("ingest", path)["connections"] for _ in range(2)] == [1, 0]
    (row,) = logs.stored().to_dicts()
    assert row.items() >= (features | {"time": SAME["time"], "domain": "xn--bcher-kva.example", "path": None}).items()


def test_an_unknown_table_says_which_map_to_try(cli, logs):
    path = logs.write("t.csv", f"when,src_addr,link,took,sent\n02/03/2025 13:00,10.0.0.1,{URL},1500,2\n")
    message = cli("ingest", path, code=1).err
    assert "when, src_addr, link, took, sent" in message
    assert not cli.store.exists()
    offered = message.partition("Try: ")[2].split()
    assert "day or the month" in cli("ingest", path, *offered, code=1).err
    units = ("--map", "time=when:dmy", "--map", "duration=took:ms", "--map", "bytes_up=sent:KiB")
    cli("ingest", path, *offered, *units, "--timezone", "Europe/Prague")
    assert logs.stored().select("time", "duration", "bytes_up").row(0) == (SAME["time"], 1.5, 2048)


def test_a_format_that_does_not_fit_is_refused(cli, logs):
    assert (
        "is not in the format cef" in cli("ingest", logs.write("log", logs.squid([1])), "--format", "cef", code=1).err
    )
    assert cli.one("ingest", logs.folder, "--format", "squid")["connections"] == 1


def test_squids_own_errors_do_not_make_its_log_unreadable(cli, logs):
    noise = b"1.000 0 10.0.0.9 NONE_NONE/000 0 - error:transaction-end-before-headers - HIER_NONE/- -\n"
    assert cli.one("ingest", logs.write("log", noise * 5 + logs.squid([1])))["skipped"] == {"not a web request": 5}


def test_columns_without_a_header_are_mapped_by_number(cli, logs):
    path = logs.write("feed", f'"Sun Mar  2 12:00:00 2025","{URL}","300","10.0.0.1"\n')
    cli("ingest", path, "--map", "time=1", "--map", "url=2", "--map", "client=4")
    assert logs.stored().select(*SAME).to_dicts() == [SAME]


def test_assumptions_are_said_and_a_named_source_remembers_its_options(cli, logs):
    text = "_time,src,url,bytes_in,bytes_out\n2025-03-02 13:0{}:00,10.0.0.1," + URL + ",300,4000\n"
    said = cli("ingest", "--dry-run", logs.write("a", text.format(0))).out
    assert "--timezone" in said and "--swap-bytes" in said and "bytes_up=bytes_out" in said
    assert not cli.store.exists()
    cli("ingest", logs.folder, "--source", "siem", "--timezone", "Europe/Prague", "--swap-bytes")
    assert not cli("ingest", logs.write("b", text.format(1)), "--source", "siem").err
    assert logs.stored().select(pl.col("time").dt.hour(), *SIZES).rows() == [(12, 300, 4000)] * 2


@pytest.mark.parametrize(
    "option",
    [("--timezone", "Mars"), ("--format", "x"), ("--map", "x"), ("--map", "colour=x"), ("--map", "duration=x:years")],
)
def test_wrong_options_are_usage_errors(cli, logs, option):
    cli("ingest", logs.write("log", logs.squid([1])), *option, code=2)


@pytest.mark.parametrize(
    ("pattern", "connections"),
    [
        ("zeek/zat-tsv/[hc]*", 150),
        ("zeek/rita-proxy", 407),
        ("zeek/ctu-simda", 992),
        ("zeek/zat-json", 78),
        ("suricata", 57),
        ("squid/*.log", 11),
        ("paloalto", 3),
        ("fortigate", 1),
        ("proxysg", 1),
        ("zscaler", 2),
    ],
)
def test_public_samples(cli, logs, shared, pattern, connections):
    assert cli.one("ingest", *(shared / "formats").glob(pattern))["connections"] == connections
    if "zat-tsv" in pattern:
        assert logs.stored()["bytes_down"].sum() == 3_784_200
