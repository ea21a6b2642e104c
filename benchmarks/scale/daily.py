"""A daily and an hourly run on a full window, against the first day's."""

from dataclasses import replace
from datetime import timedelta

from benchmarks.generate import Traffic
from benchmarks.scale.bench import Bench, ask
from benchmarks.timing import domclust, header, row

DAY = Traffic(500_000, 15_000)
WINDOW = 30


def compare(bench: Bench) -> None:
    day, store = bench.sized(DAY), ("--store", bench.work / "store")
    days = [bench.logs(replace(day, start=day.start + timedelta(number))) for number in range(WINDOW + 1)]
    hour = bench.logs(replace(day, start=day.start + timedelta(WINDOW + 1), days=1 / 24, requests=day.requests // 24))

    first = domclust("run", days[0], "--verdicts", bench.verdicts(days[0], day, 500 // bench.shrink), *store)
    for logs in days[1:-2]:
        domclust("ingest", logs, *store)
    domclust("run", *days[:-1], *store)
    daily = domclust("run", *days, *store)
    hourly = domclust("run", *days, hour, "--no-train", *store)
    domains = sorted(ask("cluster", *store), key=lambda row: row["connections"])
    search = domclust("search", domains[len(domains) // 2]["domain"], *store)

    header(f"{day.requests:,} requests a day", "seconds", "CPU seconds", "peak MB", "share of the daily run")
    timings = {"`run`, day 1": first, "`run`, day 31": daily, "`run --no-train`, an hour": hourly, "`search`": search}
    for name, timing in timings.items():
        row(name, timing.seconds, timing.cpu, timing.megabytes, timing.seconds / daily.seconds)
    print(f"\n{len(domains):,} domains in the end.")
