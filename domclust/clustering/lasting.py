"""Cluster ids that last from day to day. An id is 1 or more, and 0 stands for an outlier."""

import numpy as np
import polars as pl

from domclust.clustering.linkage import THRESHOLD, dots, group_means, link
from domclust.embedding.neighbours import Rows, Vectors, nearest
from domclust.embedding.points import Points

SLACK = 0.2  # staying in a cluster takes less than joining it, or domains at its edge would come and go
Event = tuple[str, int, int | None, int]  # its name, the cluster, the other cluster if any, and the cluster's size


def recluster(points: Points, old: Rows, next_id: int, changed: Rows | None = None) -> tuple[Rows, list[Event], int]:
    """As `lasting_ids`, starting from the `old` clusters. With `changed`, only those rows and their nearest move."""
    rows = np.arange(len(old))
    if changed is not None:
        near = np.union1d(changed, nearest(points.decode(changed), points.vectors, 4)[1]) if len(changed) else changed
        rows = np.union1d(near, np.flatnonzero(np.isin(old, old[near]) & (old > 0)))
    groups = np.where(old > 0, old, -1 - np.arange(len(old)))
    if len(rows):
        vectors = points.vectors if len(rows) == len(old) else points.decode(rows)
        groups[rows] = next_id + link(vectors, surviving_groups(vectors, old[rows]) if old[rows].any() else None)
    return lasting_ids(np.unique(groups, return_inverse=True)[1], old, next_id)


def surviving_groups(vectors: Vectors, ids: Rows) -> Rows:
    """Groups from 0 to start from: each cluster's members that are still like the rest of it, and the others alone."""
    groups = np.unique(ids, return_inverse=True)[1]
    sizes = np.bincount(groups)[groups]
    to_mean = dots(vectors, np.arange(len(ids)), group_means(vectors, groups), groups)
    stays = (ids > 0) & ((to_mean * sizes - 1) / (sizes - 1).clip(1) >= THRESHOLD - SLACK)
    return np.unique(np.where(stays, groups, -1 - np.arange(len(ids))), return_inverse=True)[1]


def lasting_ids(groups: Rows, old: Rows, next_id: int) -> tuple[Rows, list[Event], int]:
    """Each row's id, the events, and the next unused id.

    An old cluster hands its id to the group that took most of it. A group that is handed several keeps the one that
    brought it the most members. New ids go by size, the largest first.
    """
    sizes = np.bincount(groups)
    rows = pl.DataFrame({"group": groups, "old": old}).filter(sizes[groups] > 1, pl.col("old") > 0)
    overlaps = rows.group_by("group", "old").len().sort("len", "old", "group", descending=[True, False, False])
    handed = overlaps.unique("old", keep="first", maintain_order=True)
    kept = handed.unique("group", keep="first", maintain_order=True)
    ids = np.zeros(len(sizes), np.int64)
    ids[kept["group"].to_numpy()] = kept["old"].to_numpy()
    new = np.flatnonzero((ids == 0) & (sizes > 1))
    new = new[np.argsort(-sizes[new], kind="stable")]
    ids[new] = next_id + np.arange(len(new))

    parents = dict(overlaps.unique("group", keep="first").select("group", "old").iter_rows())
    heirs = dict(handed.select("old", "group").iter_rows())
    events: list[Event] = [
        ("split" if group in parents else "born", int(ids[group]), parents.get(group), int(sizes[group]))
        for group in new.tolist()
    ]
    old_sizes = np.bincount(old)
    for gone in np.setdiff1d(old[old > 0], ids).tolist():
        heir = int(ids[heirs[gone]]) if gone in heirs else None
        events.append(("merged" if heir else "ended", gone, heir, int(old_sizes[gone])))
    return ids[groups], events, next_id + len(new)
