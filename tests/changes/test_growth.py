from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl

from domclust.changes.growth import surges

NOW = datetime(2026, 3, 30, tzinfo=UTC)


def domains(clusters, ages, connections=20):
    seen = [NOW - timedelta(days=float(age)) for age in ages]
    known = {"cluster": clusters, "connections": connections, "first_seen": seen, "last_seen": NOW}
    return pl.DataFrame(known | {"reported": False})


def ordinary(seed):
    random = np.random.default_rng(seed)
    return domains(random.integers(300, size=3000), random.uniform(0, 30, 3000))


def test_new_domains_that_fall_at_random_rarely_make_a_surge():
    assert sum(len(surges(ordinary(seed))) for seed in range(30)) <= 6


def test_a_burst_a_slow_campaign_and_fast_growth_are_found_despite_a_stray_date():
    store = [
        ordinary(0),
        domains([1000] * 4, [0.1] * 4),
        domains([1001] * 7, np.arange(7) * 0.9),
        domains([1002] * 20, [20] * 12 + [0.5] * 8),
        domains([1003] * 2, [0.1] * 2),
        domains([1004], [-4000]).with_columns(last_seen="first_seen"),
    ]
    found = surges(pl.concat(store)).sort("cluster").select("cluster", "added", "new")
    assert found.rows() == [(1000, 4, True), (1001, 7, True), (1002, 8, False)]
    assert surges(pl.concat(store).with_columns(reported=True)).is_empty()


def test_domains_that_are_new_because_they_are_rarely_visited_make_no_surge():
    random = np.random.default_rng(0)
    visited_once = domains(random.integers(1000, 1020, 400), random.uniform(0, 1.2, 400), connections=1)
    assert surges(pl.concat([ordinary(0), visited_once])).is_empty()
