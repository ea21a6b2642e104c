"""The two papers' tables and side studies, on the public data beside the checkout."""

from pathlib import Path
from typing import Any

from benchmarks import timing

SHARED = Path(__file__).parents[3] / "shared"


def row(*cells: Any) -> None:
    """Accuracies need a third decimal."""
    timing.row(*(f"{cell:.3f}" if isinstance(cell, float) else "" if cell is None else cell for cell in cells))
