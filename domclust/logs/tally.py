"""Accounting for lines."""

from collections import Counter
from dataclasses import dataclass, field

import polars as pl

EXAMPLES = 3


@dataclass
class Tally:
    """What became of the lines that gave no connection, and what was odd about the others."""

    skipped: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[int]] = field(default_factory=dict)
    bad_values: Counter[str] = field(default_factory=Counter)
    flows: int = 0
    zoneless: bool = False

    def skip(self, rows: pl.DataFrame, reason: str, where: pl.Expr) -> pl.DataFrame:
        """The other rows."""
        if rows.is_empty():
            return rows
        chosen = rows.select(where.fill_null(False)).to_series()
        if not chosen.any():
            return rows
        lines = rows["line"].filter(chosen)
        self.add(Tally(Counter({reason: len(lines)}), {reason: lines.head(EXAMPLES).to_list()}))
        return rows.filter(~chosen)

    def add(self, other: "Tally") -> None:
        self.skipped += other.skipped
        self.bad_values += other.bad_values
        self.flows += other.flows
        self.zoneless |= other.zoneless
        for reason, lines in other.examples.items():
            self.examples[reason] = sorted([*self.examples.get(reason, ()), *lines])[:EXAMPLES]
