"""Logs written by a real Squid, with everything on the loopback address."""

import http.client
import http.server
import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import pytest

SQUID = shutil.which("squid", path=f"{os.environ.get('PATH')}:/usr/sbin")
LAYOUTS = ("squid", "common", "combined")
pytestmark = pytest.mark.skipif(not SQUID, reason="squid is not installed")


class Origin(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"x" * 5000)


@pytest.fixture(scope="module")
def written():
    """Squid gives up root, so its folder is not under pytest's private one."""
    with tempfile.TemporaryDirectory() as name, http.server.ThreadingHTTPServer(("127.0.0.1", 0), Origin) as origin:
        (folder := Path(name)).chmod(0o777)
        threading.Thread(target=origin.serve_forever, daemon=True).start()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        (folder / "hosts").write_text("127.0.0.1 www.shop.test blocked.test\n")
        settings = [
            *(f"http_port 127.0.0.1:{port}", f"hosts_file {folder}/hosts", "dns_nameservers 127.0.0.1"),
            *("udp_incoming_address 127.0.0.1", "pinger_enable off", "visible_hostname proxy.test", "cache deny all"),
            *("pid_filename none", f"cache_log {folder}/cache.log", "shutdown_lifetime 0 seconds"),
            *("acl shop dstdomain -n www.shop.test", "http_access allow shop", "http_access deny all"),
            *(f"access_log stdio:{folder}/{layout}.log {layout}" for layout in LAYOUTS),
        ]
        (folder / "squid.conf").write_text("\n".join(settings) + "\n")
        with subprocess.Popen([SQUID, "-N", "-n", f"test{port}", "-f", folder / "squid.conf"]) as squid:
            try:
                browse(port, origin.server_port, folder / "cache.log")
            finally:
                squid.terminate()
                origin.shutdown()
        yield folder


def browse(proxy, origin, cache_log):
    deadline = time.monotonic() + 60
    while not cache_log.exists() or "Accepting HTTP" not in cache_log.read_text():
        assert time.monotonic() < deadline, "squid did not start"
        time.sleep(0.1)
    for url in (f"http://www.shop.test:{origin}/cart?item=7", f"http://blocked.test:{origin}/", "/inside"):
        connection = http.client.HTTPConnection("127.0.0.1", proxy, timeout=30)
        if url == "/inside":
            connection.set_tunnel("www.shop.test", origin)
        connection.request("GET", url, headers={"User-Agent": "Tool 1.0"})
        connection.getresponse().read()
        connection.close()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_of_its_formats(cli, logs, written, layout):
    assert cli.one("ingest", written / f"{layout}.log")["skipped"] == {}
    rows = logs.stored().sort("domain", "method")
    assert rows.select("domain", "method", "path", "action").rows() == [
        ("blocked.test", "GET", "/", "blocked"),
        ("shop.test", "CONNECT", None, "allowed"),
        ("shop.test", "GET", "/cart", "allowed"),
    ]
    assert rows["bytes_down"][2] > 5000
