"""Write the sample data: python -m sample_data.generator [FOLDER]"""

import sys
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from sample_data.generator.logs import write_squid, write_zeek
from sample_data.generator.world import START, Campaign, Site, World

CAMPAIGNS = (
    Campaign("botnet", range(2), domains=7),
    Campaign("exploit-kit", range(2), domains=6, victims=5),
    Campaign("phishing", range(2), domains=6, victims=6),
    Campaign("tls-beacon", range(2), domains=3, rotation=2, victims=1),
    Campaign("stealer", range(1, 2), domains=6),
    Campaign("ransomware", range(1, 2), domains=8, victims=1),
)
JUDGED = ("botnet", "exploit-kit", "ad", "analytics", "cdn", "update", "blog", "shop", "news")


def generate(folder: Path) -> None:
    world = World(CAMPAIGNS)
    days = [world.day(0), world.day(1)]
    for number, visits in enumerate(days):
        write_zeek(folder / "zeek" / f"{START + timedelta(number):%Y-%m-%d}", visits, world.random("zeek", number))
    branch = [
        replace(visit, client=visit.client.replace("10.20.", "10.30."))
        for visit in World(CAMPAIGNS[:3], pages=120).day(1, office="branch")
    ]
    write_squid(folder / "squid" / "access.log", branch, world.random("squid"))

    first_day = list(dict.fromkeys(visit.site for visit in days[0]))
    judged = [site for category in JUDGED for site in [s for s in first_day if s.kind.category == category][:2]]
    _write_verdicts(folder / "verdicts.csv", judged)
    seen = {visit.site for visits in (*days, branch) for visit in visits}
    _write_verdicts(folder / "truth.csv", sorted(seen, key=lambda site: site.domain))


def _write_verdicts(path: Path, sites: list[Site]) -> None:
    rows = (f"{site.domain},{site.verdict},{site.kind.category}\n" for site in sites)
    path.write_text("domain,verdict,category\n" + "".join(rows))


if __name__ == "__main__":
    generate(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent)
