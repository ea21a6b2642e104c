"""The settings of `experiment table`. Free of heavy imports, so that the command line can show their defaults."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path


class TableMethod(StrEnum):
    em = "em"
    semi_em = "semi-em"
    rules = "rules"


@dataclass(frozen=True)
class TableExperiment:
    method: TableMethod = TableMethod.semi_em
    label_column: str = "category"
    ignore: tuple[str, ...] = ()
    normal: str = "normal"  # the label of what is not an attack
    labelled: float = 0.02
    trials: int = 10
    seed: int = 0
    as_published: bool = False  # the report's settings: no logarithms, plain scaling, 6 dimensions, 8 components
    subsets: bool = False
    components: int | None = None
    dimensions: int | None = None
    alpha: float = 30.0
    test: Path | None = None
    rules: Path | None = None
