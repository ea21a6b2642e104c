"""Labelling functions: rules in TOML that each vote for one verdict where their conditions hold."""

import tomllib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from domclust.errors import DomclustError
from domclust.verdicts.conditions import cause, compile_condition
from domclust.verdicts.kinds import VERDICTS

Votes = NDArray[np.int8]  # rows by rules: 1 for malicious, -1 for legitimate, 0 where the rule does not fire

STARTER = Path(__file__).with_name("starter.toml")
KEYS = ("verdict", "when", "connection", "share")
MOST_RULES = 1000
FORM = 'Write each as [its-name], then verdict = "malicious" and when = "a condition", each on a line.'


@dataclass(frozen=True)
class Rule:
    name: str
    verdict: str
    when: pl.Expr  # on a domain, or a table's row
    connection: pl.Expr | None  # on each of a domain's connections
    share: float  # the least share of them that must match; one must in any case


def parse_rules(text: str, fields: pl.Schema, connection_fields: pl.Schema | None = None) -> list[Rule]:
    try:
        tables = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        remedy = "Put a condition with backslashes between triple single quotes." if "\\" in str(error) else FORM
        raise DomclustError(f"it is not valid TOML: {error}. {remedy}") from None
    if not 0 < len(tables) <= MOST_RULES:
        raise DomclustError(f"it must hold from 1 to {MOST_RULES:,} rules. {FORM}")
    rules = []
    for name, table in tables.items():
        with _blame(name):
            rules.append(_rule(name, table, fields, connection_fields))
    return rules


def cast_votes(rules: Sequence[Rule], rows: pl.DataFrame, connections: Iterable[pl.DataFrame] = ()) -> Votes:
    """Connection rules need `domain` and `connections` in `rows`, and those domains' connections in chunks."""
    watching = {str(place): rule for place, rule in enumerate(rules) if rule.connection is not None}
    matches = {key: np.zeros(len(rows), np.int64) for key in watching}
    for chunk in connections:
        hits = chunk.select(
            "domain", **{key: _run(rule.name, rule.connection, chunk) for key, rule in watching.items()}
        )
        sums = hits.group_by("domain").sum().join(rows.select("domain").with_row_index(), on="domain")
        for key, counts in matches.items():
            counts[sums["index"].to_numpy()] += sums[key].to_numpy()
    votes = np.zeros((len(rows), len(rules)), np.int8)
    for place, rule in enumerate(rules):
        fired = _run(rule.name, rule.when, rows).to_numpy()
        if (found := matches.get(str(place))) is not None:
            fired = fired & (found > 0) & (found / rows["connections"].to_numpy() >= rule.share)
        votes[fired, place] = 1 if rule.verdict == "malicious" else -1
    return votes


def _rule(name: str, table: Any, fields: pl.Schema, connection_fields: pl.Schema | None) -> Rule:
    if not isinstance(table, dict):
        raise DomclustError(f"this is not a rule. {FORM}")
    given = {key.lower(): value for key, value in table.items()}
    keys = KEYS if connection_fields else KEYS[:2]
    if unknown := given.keys() - set(keys):
        raise DomclustError(f"unknown key {min(unknown)!r}. The keys are: {', '.join(keys)}.")
    verdict, share = str(given.get("verdict")).strip().lower(), given.get("share", 0)
    if verdict not in VERDICTS:
        raise DomclustError('its verdict must be "malicious" or "legitimate".')
    conditions = [given[key] for key in ("when", "connection") if key in given]
    if not conditions or not all(isinstance(text, str) and text.strip() for text in conditions):
        raise DomclustError(f"it needs a condition in quotes. {FORM}")
    if type(share) not in (int, float) or not 0 <= share <= 1 or (share and "connection" not in given):
        raise DomclustError("share must be a number from 0 to 1 without quotes, beside a connection condition.")
    when = compile_condition(given["when"], fields) if "when" in given else pl.lit(True)
    if connection_fields and "connection" in given:
        return Rule(name, verdict, when, compile_condition(given["connection"], connection_fields, True), share)
    return Rule(name, verdict, when, None, 0)


def _run(name: str, condition: pl.Expr | None, frame: pl.DataFrame) -> pl.Series:
    with _blame(name):
        return frame.with_columns(_fired=condition)["_fired"]


@contextmanager
def _blame(name: str) -> Iterator[None]:
    try:
        yield
    except DomclustError as error:
        raise DomclustError(f"rule {name!r}: {error}") from None
    except pl.exceptions.PolarsError as error:  # such as a cast that only some value fails
        raise DomclustError(f"rule {name!r}: {cause(error)}") from None
