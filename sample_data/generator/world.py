"""Who visits what, day by day. A day depends only on the world's seed and the day's number."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import accumulate
from random import Random

from sample_data.generator.kinds import BACKGROUND, BESPOKE, MALWARE, THIRD_PARTIES, WEBSITES, Kind
from sample_data.generator.text import fill

START = datetime(2026, 3, 2, tzinfo=UTC)
DAY = 86_400


@dataclass(frozen=True)
class Campaign:
    category: str
    days: range
    domains: int  # in use at a time
    rotation: int = 1  # days until it moves to new domains
    victims: int = 2


@dataclass(frozen=True)
class Site:
    domain: str
    host: str
    address: str
    kind: Kind

    @property
    def verdict(self) -> str:
        return "malicious" if self.kind.category in MALWARE else "legitimate"


@dataclass(frozen=True)
class Visit:
    """One TCP connection, with one or more requests."""

    time: float
    client: str
    site: Site
    requests: int


class World:
    """Popularity follows Zipf's law, so that each day brings websites that nobody has visited before."""

    def __init__(
        self, campaigns: Sequence[Campaign], seed: int = 0, clients: int = 30, websites: int = 300, pages: int = 350
    ) -> None:
        self.campaigns, self.seed, self.pages = campaigns, seed, pages
        self.sites: dict[str, Site] = {}
        self.clients = [f"10.20.{number // 200}.{number % 200 + 10}" for number in range(clients)]
        random = self.random("sites")
        self.websites = [self._site(_website(random), random) for _ in range(websites)]
        self.third_parties = [self._site(kind, random) for kind in THIRD_PARTIES * max(12, websites // 100)]
        self.background = [self._site(kind, random) for kind in BACKGROUND * 6]
        self.hideouts = {
            (campaign, turn): [self._site(MALWARE[campaign.category], random) for _ in range(campaign.domains)]
            for campaign in campaigns
            for turn in range(len(campaign.days[:: campaign.rotation]))
        }

    def random(self, *purpose: object) -> Random:
        return Random(repr((self.seed, *purpose)))

    def day(self, number: int, office: str = "main") -> list[Visit]:
        """Each office has its own visits, on the same sites."""
        random = self.random("day", number, office)
        midnight = START.timestamp() + number * DAY
        visits = list(self._browsing(midnight, random))
        for site in self.background:
            for client in self.random("users", site.domain).sample(self.clients, 3):
                visits += _calls(site, client, midnight, random)
        for campaign in self.campaigns:
            if number in campaign.days:
                victims = self.random("victims", campaign.category).sample(self.clients, campaign.victims)
                for site in self.hideouts[campaign, campaign.days.index(number) // campaign.rotation]:
                    visits += _calls(site, random.choice(victims), midnight, random)
        return sorted(visits, key=lambda visit: visit.time)

    def _browsing(self, midnight: float, random: Random) -> Iterator[Visit]:
        popularity = list(accumulate(1 / (rank + 5) for rank in range(len(self.websites))))
        for website in random.choices(self.websites, cum_weights=popularity, k=self.pages):
            time, client = _office_hours(midnight, random), random.choice(self.clients)
            for site in (website, *self.random("embeds", website.domain).sample(self.third_parties, 2)):
                yield Visit(time, client, site, random.randint(1, site.kind.requests))
                time += random.uniform(0.1, 2)

    def _site(self, kind: Kind, random: Random) -> Site:
        domain = fill(kind.name, random)
        suffix = random.choice((".example", ".test"))
        while domain + suffix in self.sites:
            domain += fill("{n1}", random)
        domain += suffix
        address = f"{random.choice(('192.0.2', '198.51.100', '203.0.113'))}.{random.randint(1, 254)}"
        self.sites[domain] = Site(domain, fill(kind.host, random) + domain, address, kind)
        return self.sites[domain]


def _website(random: Random) -> Kind:
    kind = random.choice(WEBSITES)
    if random.random() < 0.85:
        return kind
    urls = (f"GET /{fill('{word}', random)}/{random.choice(BESPOKE[:5])}/{random.choice(BESPOKE)}" for _ in range(2))
    return replace(WEBSITES[0], category="website", urls=tuple(urls))


def _office_hours(midnight: float, random: Random) -> float:
    return midnight + random.triangular(7, 19) * 3600


def _calls(site: Site, client: str, midnight: float, random: Random) -> list[Visit]:
    if period := site.kind.period:
        times = range(random.randrange(period - 60), DAY - 60, period)
        return [Visit(midnight + time + random.uniform(0, 5), client, site, 1) for time in times]
    return [Visit(_office_hours(midnight, random), client, site, random.randint(2, site.kind.requests))]
