"""Untidy, broken and oversized input."""

import gzip
import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.dialects import REQUESTS, write_dialect
from benchmarks.generate import Traffic, write_zeek
from domclust.bags.connections import to_connections
from domclust.logs.layout import recognise, split
from domclust.logs.options import ReadOptions
from domclust.logs.parse import parse, with_date_order
from domclust.logs.text import UnreadableError

ODD = [b"/a#b", b'/a"b', b"/a|b", b"/a b", b"/a\xe9b"]
WRITERS = {
    "csv": lambda logs, n, path: b"time,client,url\n" * (not n) + b"%d,pc,http://a.example%s\n" % (n, path),
    "squid": lambda logs, n, path: logs.squid([n]).replace(b"/%d " % n, path + b" "),
    "zeek": lambda logs, n, path: logs.zeek("http.tmp", {"ts": n, "uri": "URI"}).read_bytes().replace(b"URI", path),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_odd_characters_in_a_url_with_crlf_and_a_bom(cli, logs, writer):
    text = b"".join(WRITERS[writer](logs, n, path) for n, path in enumerate(ODD))
    cli("ingest", logs.write("log", b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")))
    assert logs.stored()["path"].to_list() == [path.decode(errors="replace") for path in ODD]


def test_zeek_escapes_and_a_trailing_tab(cli, logs):
    path = logs.zeek("http.log", {"uri": r"/caf\xc3\xa9/\\x41\x09", "referrer": "(empty)", "status_code": "200\t"})
    cli("ingest", path)
    assert logs.stored().select("path", "referrer", "status").rows() == [("/café/\\x41\t", None, 200)]


def test_every_line_is_added_or_skipped_with_a_reason_and_its_number(cli, logs):
    good = ["0,epoch.lan,http://a.example/,", *(f"{n}, pc ,http://a.example/{n},many" for n in range(1, 7))]
    bad = ["2025-02-30 10:00,pc,http://a.example/,", "9999-01-01,pc,http://a.example/,", "7,pc,error:invalid,"]
    bad += ["8,,http://a.example/,", "9,pc,http://a.example/,1,2", "10,pc,http://a.example" + "/x" * 1001 + ","]
    done = cli(
        "ingest",
        logs.write("t.csv", "\n".join(["Report", "time,client,url,bytes_up", *good, ",,,", *bad, ""])),
        "--json",
    )
    result = json.loads(done.out)
    assert result["connections"] == 7
    assert result["skipped"] == {"bad time": 2, "no host": 1, "no client": 1, "broken line": 1, "URL over the limit": 1}
    assert "t.csv: skipped 2 with bad time (lines 11, 12)" in done.err
    assert "6 of bytes_up" in done.err


def test_a_late_json_key_and_a_broken_json_line(cli, logs):
    lines = [json.dumps({"time": n, "client": "pc", "host": "a.example"}) for n in range(5000)]
    lines[4001:4003] = [lines[4001][:-1] + ', "bytes_up": 7.0, "duration": NaN}', lines[4002][:20]]
    assert cli.one("ingest", logs.write("log", "\n".join(lines) + "\n"))["skipped"] == {"broken line": 1}
    assert logs.stored()["bytes_up"].drop_nulls().to_list() == [7]


def test_a_spreadsheets_days_are_not_taken_for_seconds(cli, logs):
    path = logs.write("t.csv", "time,client,host\n45718.5,pc,a.example\n")
    assert "time=COLUMN:days" in cli("ingest", path, code=1).err
    cli("ingest", path, "--map", "time=time:days", "--timezone", "Europe/Prague")
    assert logs.stored()["time"][0].isoformat() == "2025-03-02T11:00:00+00:00"


def test_files_without_records_are_no_error(cli, logs):
    paths = logs.write("a", ""), logs.write("b", "time,client,url\n"), logs.zeek("http.log")
    assert cli.one("ingest", *paths)["passed_over"] == {"empty": 3}


REFUSED = {
    "is not a log": lambda logs: random.Random(0).randbytes(5000),
    "is mostly unreadable": lambda logs: b"time,client,url\n1,pc,http://a.example/\n" + b"x,y,z\n" * 5,
    "ends its lines with CR alone": lambda logs: logs.squid(range(3)).replace(b"\n", b"\r"),
    "is one JSON array": lambda logs: json.dumps([{"time": 1, "client": "pc", "host": "a.example"}], indent=1),
    "has a line of over 1 MiB": lambda logs: logs.squid(range(9)) + b"x" * (2 << 20) + b"\n",
    "has over a million lines too short": lambda logs: gzip.compress(logs.squid([1]) + b"\n" * 2_000_000),
    "unpacks to over 250 times": lambda logs: gzip.compress(logs.squid([1]) + (b" " * 500_000 + b"\n") * 8) * 40,
}


@pytest.mark.parametrize("problem", REFUSED)
def test_a_bad_file_is_named_and_leaves_the_store_as_it_was(cli, logs, problem):
    cli("ingest", logs.write("good", logs.squid([99])))
    before = cli.json("imports", "list")
    assert f"bad {problem}" in cli("ingest", logs.write("bad", REFUSED[problem](logs)), code=1).err
    assert cli.json("imports", "list") == before
    assert len(logs.stored()) == 1


def test_a_folder_without_any_log_is_an_error(cli, logs):
    logs.write("notes.txt", "Nothing to see.\n")
    assert "notes.txt is not a log" in cli("ingest", logs.folder, code=1).err


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    write_zeek(folder, traffic := Traffic(requests=12, domains=5))
    for name in REQUESTS:
        write_dialect(folder / name, name, traffic)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def read(text):
    layout, first = recognise(None, text, ReadOptions())
    for chunk in split(layout.syntax, [text]):
        requests, _, tally = parse(with_date_order(layout, first), chunk)
        yield len(to_connections(requests, tally)) + tally.flows + tally.skipped.total()


SPLINTERS = st.sampled_from(
    [b'"', b"\t", b",", b" ", b"\\", b"=", b"{", b"[", b"#", b"\xff", b"\0", b"\r", b"-", b"9" * 30]
)


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_damage_to_some_lines_loses_no_line_and_crashes_nothing(examples, data):
    lines = examples[data.draw(st.sampled_from(sorted(examples)))].splitlines()
    expected = sum(not line.startswith((b"#", b"time,", b"_time,")) for line in lines)
    number = data.draw(st.integers(len(lines) - 3, len(lines) - 1))
    for _ in range(data.draw(st.integers(1, 4))):
        at, line = data.draw(st.integers(2, len(lines[number]))), lines[number]
        lines[number] = line[:at] + data.draw(SPLINTERS) + line[at + data.draw(st.sampled_from([0, 1, 20, 999])) :]
    assert sum(read(b"\n".join(lines) + b"\n")) == expected


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        SPLINTERS | st.sampled_from([b"\n", b"time", b"client", b"url", b"#fields\t", b"#Fields: ", b"1", b'{"a":'])
    )
)
def test_noise_is_read_or_refused(splinters):
    text = b"".join(splinters)
    try:
        assert sum(read(text)) <= text.count(b"\n") + 1
    except UnreadableError as error:
        assert str(error).startswith(("is ", "has ", "ends "))
