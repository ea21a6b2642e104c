"""Each line counts once, however its file is renamed, packed, grown or given again."""

import bz2
import gzip
import lzma

import pytest
import zstandard

from domclust.logs import text

PACKERS = {"gzip": gzip.compress, "zstd": zstandard.compress, "bzip2": bz2.compress, "xz": lzma.compress}


def added(cli, *args, **options):
    return cli.one("ingest", *args, **options)["connections"]


@pytest.mark.parametrize("packer", PACKERS)
def test_a_rotated_and_packed_log_adds_only_its_new_lines(cli, logs, packer):
    path, pack = logs.write("access.log", logs.squid(range(100))), PACKERS[packer]
    assert added(cli, logs.folder) == 100
    path.unlink()
    logs.write("access.log.1", pack(logs.squid(range(60))) + pack(logs.squid(range(60, 105))))
    assert [added(cli, logs.folder) for _ in range(2)] == [5, 0]
    assert logs.stored()["path"].to_list() == [f"/{n}" for n in range(105)]


@pytest.mark.parametrize("packer", PACKERS)
def test_a_cut_off_archive_adds_nothing_and_keeps_no_other_file_out(cli, logs, packer, monkeypatch):
    monkeypatch.setattr(text, "BLOCK", 200_000)
    logs.write("cut", PACKERS[packer](logs.squid(range(6000)))[:-20])
    logs.write("good", logs.squid([1], "good.example"))
    assert "cut is cut off" in cli("ingest", logs.folder, code=1).err
    assert logs.stored()["domain"].to_list() == ["good.example"]


def test_copies_in_one_run_and_on_stdin_count_once_and_equal_lines_twice(cli, logs):
    content = logs.squid([1, 1, 2])
    logs.write("a", content)
    logs.write("b", gzip.compress(content + logs.squid([3])))
    assert added(cli, logs.folder) == 4
    assert added(cli, "-", stdin=gzip.compress(content)) == 0
    assert added(cli, "-", stdin=logs.squid([9]).strip()) == 1


@pytest.mark.parametrize("lines", [5, 200])
def test_an_older_copy_adds_nothing(cli, logs, lines):
    cli("ingest", logs.write("a", logs.squid(range(lines))))
    assert added(cli, logs.write("b", logs.squid(range(lines - 2)))) == 0


def test_a_half_written_line_waits(cli, logs):
    content = logs.squid(range(3))
    assert "unfinished" in cli("ingest", logs.write("log", content[:-45])).err
    assert len(logs.stored()) == 2
    assert added(cli, logs.write("log", content[:-1])) == 1
    assert added(cli, logs.write("log", content + logs.squid([3]))) == 1
    assert logs.stored()["path"].to_list() == ["/0", "/1", "/2", "/3"]


@pytest.mark.parametrize("header", ["time,client,url\n", ""])
def test_a_line_that_only_looked_finished_is_amended(cli, logs, header):
    line = "9,pc,http://shop.example/cart\n" if header else logs.squid([1]).decode()
    cli("ingest", logs.write("log", header + line[:-4]))
    cli("ingest", logs.write("log", header + line + line))
    rows = logs.stored()
    assert len(rows) == 2
    assert rows.row(0) == rows.row(1)


def test_a_grown_table_is_read_under_its_latest_header(cli, logs):
    content = "time,client,url\n1,a,http://a.example/\nurl,client,time\nhttp://b.example/,b,2\n"
    cli("ingest", logs.write("log", content))
    cli("ingest", logs.write("log", content + "http://c.example/,c,3\n"))
    assert logs.stored().select("client", "host").rows() == [(name, f"{name}.example") for name in "abc"]


def test_an_unchanged_file_is_not_opened(cli, logs, monkeypatch):
    logs.write("log", logs.squid([1]))
    logs.zeek("dns.log", {})
    cli("ingest", logs.folder)
    monkeypatch.setattr(text, "Text", None)
    assert cli.one("ingest", logs.folder)["passed_over"] == {"read before": 1, "not a web log": 1}


def test_other_options_for_known_content_are_pointed_out_and_replace_applies_them(cli, logs):
    path = logs.write("log", "time,client,url\n2025-03-02 13:00,pc,http://a.example/\n")
    cli("ingest", path)
    assert "--replace" in cli("ingest", path, "--timezone", "Europe/Prague").err
    assert logs.stored()["time"].dt.hour().to_list() == [13]
    cli("ingest", path, "--timezone", "Europe/Prague", "--replace")
    assert logs.stored()["time"].dt.hour().to_list() == [12]
    assert cli.one("imports", "list")["options"] == {"timezone": "Europe/Prague"}


def test_an_edited_log_is_refused_until_it_replaces_the_old(cli, logs):
    cli("ingest", logs.write("log", logs.squid(range(100))))
    path = logs.write("log", logs.squid([*range(90), *range(95, 110)]))
    assert "--replace" in cli("ingest", path, code=1).err
    logs.write("a-shorter-copy", logs.squid(range(50)))
    cli("ingest", logs.folder, "--replace")
    assert len(logs.stored()) == 105


def test_undo_removes_one_import_and_lets_it_in_again(cli, logs):
    logs.write("a", logs.squid([1, 2], "a.example"))
    logs.write("b", logs.squid([3], "b.example"))
    cli("ingest", logs.folder)
    assert cli.one("imports", "undo", 1)["connections"] == 2
    assert logs.stored()["domain"].to_list() == ["b.example"]
    assert cli.one("status").items() >= {"connections": 1, "domains": 1}.items()
    assert added(cli, logs.folder) == 2
    assert "no import 1" in cli("imports", "undo", 1, code=1).err


def seen_by_zeek(logs, numbers):
    return logs.zeek("http.log", *({"ts": 60 * n + 0.4, "uid": f"C{n}", "uri": f"/{n}?q=1"} for n in numbers))


@pytest.mark.parametrize("together", [True, False])
def test_requests_that_two_sources_saw_count_once(cli, logs, together):
    paths = [seen_by_zeek(logs, [1, 2, 2, 3]), logs.write("access.log", logs.squid([1, 2, 2, 2, 3, 4]))]
    said = "".join(cli("ingest", *some).err for some in ([paths] if together else [paths[:1], paths[1:]]))
    assert "saw the same 4 requests" in said
    assert logs.stored()["source"].sort().to_list() == ["squid"] * 2 + ["zeek"] * 4
    assert "Ingest its log again" in cli("imports", "undo", 1).err
    cli("ingest", paths[1])
    assert logs.stored()["source"].to_list() == ["squid"] * 6


def test_a_chance_match_between_sources_is_kept(cli, logs):
    assert added(cli, seen_by_zeek(logs, range(10)), logs.write("access.log", logs.squid(range(9, 19)))) == 20
