"""Labelling functions on a store's domains: their votes, the label model's verdicts, and how each rule fares."""

from pathlib import Path

import numpy as np
import polars as pl

from domclust.bags.domains import is_address, is_internal, suffix_of
from domclust.errors import UsageError
from domclust.steps import traffic
from domclust.steps.files import reading
from domclust.steps.seeds import seeds
from domclust.store.rules import own_rules
from domclust.store.store import Store
from domclust.verdicts.label_model import fit_label_model
from domclust.verdicts.rules import STARTER, Rule, Votes, cast_votes, parse_rules


def rule_file(store: Store, path: Path | None = None) -> Path:
    """The given file, else the store's rules.toml, else the starter set."""
    return path or own_rules(store) or STARTER


def rule_verdicts(store: Store, path: Path | None = None) -> pl.DataFrame:
    """A row a domain, sorted: domain, malicious (a probability; null where no rule fires), rules (those that fire)."""
    return _verdicts(*_vote(store, path))


def rule_matches(store: Store, name: str, path: Path | None = None) -> pl.DataFrame:
    """The rows of `rule_verdicts` where one rule fires, with the verdict on record, if any, as `judged`."""
    rules, domains, votes = _vote(store, path)
    if name not in (known := [rule.name for rule in rules]):
        raise UsageError(f"There is no rule {name!r}. The rules are: {', '.join(known)}.")
    found = _verdicts(rules, domains, votes).filter(votes[:, known.index(name)] != 0)
    judged = seeds(store, found["domain"]).select("domain", judged="verdict")
    return found.join(judged, on="domain", how="left").sort("malicious", "domain", descending=[True, False])


def rule_report(store: Store, path: Path | None = None) -> pl.DataFrame:
    """A row a rule. `coverage` is a share of all domains; `overlap` (another rule fires too) and `conflict` (one votes
    the other way) are shares of its own. `accuracy` is on the `judged` among them, and `reliability` uses no verdicts.
    """
    rules, domains, votes = _vote(store, path)
    verdicts = domains.join(seeds(store, domains["domain"]), on="domain", how="left", maintain_order="left")["verdict"]
    truth = verdicts.replace_strict({"malicious": 1, "legitimate": -1}, default=0).to_numpy()[:, None]
    fired = votes != 0
    disputed = (votes > 0).any(1) & (votes < 0).any(1)
    fires, judged = fired.sum(0), (votes * truth != 0).sum(0)
    with np.errstate(invalid="ignore"):
        columns = {
            "rule": [rule.name for rule in rules],
            "verdict": [rule.verdict for rule in rules],
            "domains": fires,
            "coverage": fires / len(votes),
            "overlap": fired[fired.sum(1) > 1].sum(0) / fires,
            "conflict": fired[disputed].sum(0) / fires,
            "judged": judged,
            "accuracy": (votes * truth > 0).sum(0) / judged,
            "reliability": np.where(fires > 0, fit_label_model(votes).precision, np.nan),
        }
    return pl.DataFrame(columns, nan_to_null=True)


def _vote(store: Store, path: Path | None) -> tuple[list[Rule], pl.DataFrame, Votes]:
    domains = _domain_fields(store)
    with reading(rule_file(store, path)) as text:
        rules = parse_rules(text, domains.schema, traffic.sample(store, domains=()).schema)
        needed = {name for rule in rules if rule.connection is not None for name in rule.connection.meta.root_names()}
        chunks = traffic.connections(store, columns=sorted(needed | {"domain"})) if needed else ()
        return rules, domains, cast_votes(rules, domains, chunks)


def _verdicts(rules: list[Rule], domains: pl.DataFrame, votes: Votes) -> pl.DataFrame:
    names = [pl.when(pl.Series(votes[:, place] != 0)).then(pl.lit(rule.name)) for place, rule in enumerate(rules)]
    return domains.select(
        "domain",
        malicious=pl.Series(fit_label_model(votes).malicious, nan_to_null=True),
        rules=pl.concat_list(names).list.drop_nulls(),
    )


def _domain_fields(store: Store) -> pl.DataFrame:
    clients = traffic.pairs(store).group_by("domain").agg(clients=pl.n_unique("client")).collect()
    domains = traffic.totals(store).join(clients, on="domain", how="left", maintain_order="left")
    names = domains["domain"].to_list()
    return domains.with_columns(
        pl.col(pl.UInt32).cast(pl.Int64),  # so that a difference of counts may be negative
        suffix=pl.Series(map(suffix_of, names), dtype=pl.String),
        is_address=pl.Series(map(is_address, names), dtype=pl.Boolean),
        is_internal=pl.Series(map(is_internal, names), dtype=pl.Boolean),
    )
