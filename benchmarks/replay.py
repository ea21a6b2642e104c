"""Replay 30 generated days through the daily run, with campaigns that appear, move to new domains and stop.

Each morning an analyst judges one domain of each cluster that an alert has named, and the first three of `label next`.

Example: python -m benchmarks.replay
"""

import argparse
import tempfile
import time
from collections import Counter
from datetime import timedelta
from pathlib import Path
from statistics import mean

import polars as pl

from benchmarks.timing import header, row
from domclust.steps.cluster import cluster
from domclust.steps.labels import Judgement, set_verdicts
from domclust.steps.prune import prune
from domclust.steps.queue import next_domains
from domclust.steps.run import run
from domclust.store.alerts import read_alerts
from domclust.store.store import Store
from sample_data.generator.logs import write_zeek
from sample_data.generator.world import START, Campaign, World

CAMPAIGNS = (
    Campaign("botnet", range(12), domains=5),
    Campaign("exploit-kit", range(3, 20), domains=4, rotation=2, victims=10),
    Campaign("phishing", range(6, 9), domains=8, victims=20),
    Campaign("loader", range(10, 30), domains=1, victims=6),
    Campaign("tls-beacon", range(13, 30), domains=2, rotation=5, victims=1),
    Campaign("stealer", range(17, 23), domains=3, rotation=3),
    Campaign("ransomware", range(24, 25), domains=10, victims=1),
    Campaign("botnet", range(25, 30), domains=5),  # returns after its traffic was pruned
)
DAYS, WINDOW, QUEUE = 30, 7, 3
ACCUSING = ("malicious_domain", "new_client", "new_cluster", "growing_cluster", "verdict_flipped", "behaviour_changed")


def replay(world: World, folder: Path) -> None:
    store = Store(folder / "store", create=True)
    (store.root / "settings.toml").write_text(f"days = {WINDOW}")
    stability, false_alerts = [], Counter()
    alerted, queued = {}, {}  # the first day for each domain
    header("day", "domains", "ids kept", "true alerts", "false alerts", "CPU seconds", "store MB")
    for day in range(DAYS):
        write_zeek(folder / "logs" / str(day), world.day(day), world.random("zeek", day))
        before, start = cluster(store), time.process_time()
        result = run(store, [folder / "logs"])
        seconds = time.process_time() - start
        if day:
            stability.append(_ids_kept(before, cluster(store)))

        alerts = list(read_alerts(store, result.alerts_after, ACCUSING))
        named = [alert.get("domains") or [alert["domain"]] for alert in alerts]
        true = [mean(world.sites[domain].verdict == "malicious" for domain in domains) > 0.5 for domains in named]
        false_alerts.update(alert["type"] for alert, right in zip(alerts, true, strict=True) if not right)
        queue = next_domains(store, QUEUE)["domain"].to_list()
        alerted = {domain: day for domains in named for domain in domains} | alerted
        queued = dict.fromkeys(queue, day) | queued
        for domain in [*queue, *(alert["domains"][0] for alert in alerts if "domains" in alert)]:
            site = world.sites[domain]
            set_verdicts(store, [domain], Judgement(site.verdict, site.kind.category))

        prune(store, (START + timedelta(day + 1 - WINDOW)).date())
        megabytes = sum(path.stat().st_size for path in store.root.rglob("*")) / 1e6
        kept = f"{stability[-1]:.3f}" if day else "-"
        row(day + 1, result.domains, kept, sum(true), len(true) - sum(true), seconds, megabytes)

    header("campaign", "days", "domains", "days until an alert", "days until in the queue", "domains in an alert")
    for campaign in world.campaigns:
        domains = [site.domain for (owner, _), sites in world.hideouts.items() if owner == campaign for site in sites]
        first, last = campaign.days[0], campaign.days[-1]
        delays = (min((days[d] - first for d in domains if d in days), default="never") for days in (alerted, queued))
        row(campaign.category, f"{first + 1}-{last + 1}", len(domains), *delays, len(alerted.keys() & domains))
    print(f"\nIds kept: {mean(stability):.3f} on average, {min(stability):.3f} at worst.")
    print(f"False alerts a day: {false_alerts.total() / DAYS:.2f} {dict(false_alerts)}")


def _ids_kept(before: pl.DataFrame, after: pl.DataFrame) -> float:
    """Among the domains in clusters of five or more."""
    both = before.filter(pl.col("size") >= 5).join(after, on="domain")
    return both["cluster"].eq_missing(both["cluster_right"]).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--pages", type=int, default=1000, help="page loads a day")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        replay(World(CAMPAIGNS, options.seed, 200, 4 * options.pages, options.pages), Path(folder))


if __name__ == "__main__":
    main()
