"""The report's size and opening time, and how soon a key of the review answers, on 30 days of generated traffic.

Example: python -m benchmarks.views --domains 100000
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.generate import Traffic, write_zeek
from benchmarks.timing import domclust, header, row
from benchmarks.views.browser import chromium, open_report
from benchmarks.views.terminal import Terminal

ROUNDS = 5
KEYS = (("l", "Saved legitimate"), ("m\r", "Saved malicious"), ("u", "Undone"), ("s", "Skipped"))


def build(store: Path, scratch: Path, domains: int) -> None:
    """About that many domains, of which the queue's first thousand are judged, one in ten as malicious."""
    write_zeek(scratch / "logs", Traffic(requests=10 * domains, domains=domains * 4 // 3, days=30))
    domclust("run", scratch / "logs", "--no-train", "--store", store)
    queue = domclust("label", "next", "-n", 1000, "--json", "--store", store, keep_output=True).output.splitlines()
    kinds = ["malicious,botnet", *["legitimate,"] * 9]
    lines = [f"{json.loads(line)['domain']},{kinds[place % 10]}\n" for place, line in enumerate(queue)]
    (scratch / "verdicts.csv").write_text("domain,verdict,category\n" + "".join(lines))
    domclust("label", "import", scratch / "verdicts.csv", "--store", store)


def report(store: Path, path: Path) -> None:
    """Opening lasts from asking for the file until the map is drawn, in a browser that is running already."""
    made = domclust("report", "-o", path, "--store", store)
    seconds, cpu = [], []
    with chromium() as browser:
        for _ in range(ROUNDS):
            tools = browser.new_cdp_session(page := browser.new_page())
            tools.send("Performance.enable", {"timeDomain": "threadTicks"})
            start = time.perf_counter()
            open_report(page, path)
            seconds.append(time.perf_counter() - start)
            cpu += [m["value"] for m in tools.send("Performance.getMetrics")["metrics"] if m["name"] == "ProcessTime"]
            page.close()
    header("report, MB", "written in, s", "CPU, s", "opens in: median, s", "slowest, s", "the page's CPU, s")
    row(path.stat().st_size / 1e6, made.seconds, made.cpu, median(seconds), max(seconds), median(cpu))


def review(store: Path) -> None:
    """A key is answered when the screen shows that it is saved. They follow each other at once."""
    start = time.perf_counter()
    terminal = Terminal([sys.executable, "-m", "domclust", "label", "review", "--store", str(store)])
    terminal.wait("q quit", seconds=600)
    ready, seconds = time.perf_counter() - start, []
    for keys, answer in KEYS * ROUNDS:
        terminal.wait("Picked", seconds=600)
        start = time.perf_counter()
        terminal.press(keys, answer)
        seconds.append(time.perf_counter() - start)
    terminal.quit()
    header("review starts in, s", "a key: median, s", "slowest, s")
    row(ready, median(seconds), max(seconds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--domains", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="a folder for the store, which is used again if it is there")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        store = options.keep or Path(folder) / "store"
        if not store.exists():
            build(store, Path(folder), options.domains)
        status = json.loads(domclust("status", "--json", "--store", store, keep_output=True).output)
        print(f"{status['domains']:,} domains, {status['connections']:,} requests")
        report(store, Path(folder) / "report.html")
        review(store)


if __name__ == "__main__":
    main()
