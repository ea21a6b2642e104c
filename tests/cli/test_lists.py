import csv
import io
import os
import pty
import subprocess
from collections import Counter
from datetime import UTC, datetime

import polars as pl
import pytest

from domclust.cli.lists import Filters
from domclust.outputs.spreadsheet import csv_chunks

FRAME = pl.DataFrame(
    {
        "verdict": ["malicious", "legitimate", None],
        "category": ["Botnet", None, None],
        "confidence": [0.5, 0.9, None],
        "size": [2, 9, None],
        "first_seen": [datetime(2026, 3, day, tzinfo=UTC) for day in (1, 2, 3)],
    }
).with_row_index()


@pytest.mark.parametrize(
    ("filters", "rows"),
    [
        (Filters(), [0, 1, 2]),
        (Filters(verdict="legitimate"), [1]),
        (Filters(category="BOTNET"), [0]),
        (Filters(confidence=0), [0, 1]),
        (Filters(min_size=2, max_size=8), [0]),
        (Filters(max_size=1), [2]),
        (Filters(first_seen=datetime(2026, 3, 2, tzinfo=UTC)), [1, 2]),
    ],
)
def test_filters(filters, rows):
    assert filters.apply(FRAME)["index"].to_list() == rows


def test_csv_guards_formulas_but_not_numbers():
    cells = ["=1", "+1", "-1", "@a", " =1", "\t1"]
    frame = pl.DataFrame({"text": cells, "list": [[cell, "b"] for cell in cells], "number": -1})
    rows = list(csv.reader(io.StringIO("".join(csv_chunks(frame)))))
    assert rows[1:] == [[f"'{cell}", f"'{cell} b", "-1"] for cell in cells]


def test_label_list_filters_by_the_traffic(trained):
    clusters = {row["domain"]: row["cluster"] for row in trained.json("cluster")}
    sizes = Counter(cluster for cluster in clusters.values() if cluster is not None)
    judged = [row["domain"] for row in trained.json("label", "list")]
    large = [row["domain"] for row in trained.json("label", "list", "--min-size", 12, "--first-seen", "2000-01-01")]
    assert large == [domain for domain in judged if sizes[clusters[domain]] >= 12] != []
    assert trained.json("label", "list", "--first-seen", "2090-01-01") == []


def test_a_clusters_members_count_as_seen_only_on_a_terminal(trained):
    sizes = Counter(row["cluster"] for row in trained.json("cluster") if row["cluster"] is not None)
    cluster = min(sizes, key=sizes.get)
    done = trained.one("label", "set", "malicious", "--cluster", cluster)
    members = trained.json("label", "history", "--batch", done["batch"])
    assert [row["shown"] for row in members] == [False] * sizes[cluster]

    screen, terminal = pty.openpty()
    subprocess.run(trained.command("label", "set", "malicious", "--cluster", cluster), stdout=terminal, check=True)
    printed = os.read(screen, 65536).decode()
    members = trained.json("label", "history", "--batch", done["batch"] + 1)
    assert all(row["shown"] and row["domain"] in printed for row in members)
