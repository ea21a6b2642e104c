"""What the parts share: cached logs, their truth, and a place for stores."""

import hashlib
import json
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from benchmarks import generate
from benchmarks.generate import Traffic
from benchmarks.timing import domclust


@dataclass(frozen=True)
class Bench:
    cache: Path
    work: Path
    shrink: int
    only: str

    def sized(self, traffic: Traffic) -> Traffic:
        return replace(traffic, requests=traffic.requests // self.shrink, domains=traffic.domains // self.shrink)

    def logs(self, traffic: Traffic, files: int = 1) -> Path:
        folder = (
            self.cache / f"zeek-{traffic.requests}-{hashlib.sha256(repr((traffic, files)).encode()).hexdigest()[:8]}"
        )
        if not folder.exists():
            shutil.rmtree(draft := folder.with_suffix(".draft"), ignore_errors=True)
            generate.write_zeek(draft, traffic, files)
            draft.rename(folder)
        return folder

    def verdicts(self, logs: Path, traffic: Traffic, count: int) -> Path:
        """True verdicts on some of the logs' domains. One family in ten is malicious."""
        options = {"separator": "\t", "comment_prefix": "#", "has_header": False, "quote_char": None}
        hosts = pl.scan_csv(logs / "http*", infer_schema=False, **options).select(pl.nth(generate.HTTP.index("host")))
        names = hosts.head(max(200_000, 30 * count)).unique().collect().to_series().str.replace(r"^[^.]*\.", "")
        names = names.unique().sort().shuffle(0).head(count)
        family = families(names, traffic)
        verdict = pl.Series(["legitimate", "malicious"])[(family % 10 == 3).cast(int)]
        path = self.work / "verdicts.csv"
        pl.DataFrame({"domain": names, "verdict": verdict, "category": "family-" + family.cast(str)}).write_csv(path)
        return path


def families(domains: pl.Series, traffic: Traffic) -> pl.Series:
    """A generated domain's name ends in its number."""
    numbers = domains.str.extract(r"(\d+)\.").cast(int).to_numpy()
    return pl.Series(
        generate.family_of(numbers if traffic.shape == "singletons" else numbers % traffic.domains, traffic.domains)
    )


def ask(*arguments: object) -> list[dict]:
    return [json.loads(line) for line in domclust(*arguments, "--json", keep_output=True).output.splitlines()]
