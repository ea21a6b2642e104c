import re
from collections import defaultdict

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score

from domclust.clustering.lasting import lasting_ids
from domclust.clustering.linkage import THRESHOLD, link
from domclust.clustering.patterns import Url, host_pattern, matched, url_patterns
from domclust.embedding import neighbours


def blobs(seed, count, kinds, noise):
    rng = np.random.default_rng(seed)
    truth = rng.integers(kinds, size=count)
    return neighbours.unit((rng.normal(size=(kinds, 64))[truth] + noise * rng.normal(size=(count, 64))).astype("f"))


def test_each_kind_is_one_cluster_and_the_odd_one_is_an_outlier(world):
    found = world.by_domain("cluster")
    ids = {kind: {found[name]["cluster"] for name in names} for kind, names in world.names.items()}
    assert ids.pop("odd") == {None}
    assert all(len(own) == 1 and None not in own for own in ids.values())
    assert len(set().union(*ids.values())) == len(ids)


def test_a_cluster_has_a_pattern_that_finds_its_members_alone(world):
    number = world.by_domain("cluster")[world.names["bot"][0]]["cluster"]
    card = world.cli.one("show", "--cluster", number)
    assert (card["size"], card["clients"], card["match_inside"], card["match_outside"]) == (15, 2, 1, 0)
    assert {row["domain"] for row in world.cli.json("search", "--regex", card["pattern"])} == set(world.names["bot"])
    assert "POST" in card["summary"]
    assert "gate" in world.cli("cluster").out


def test_ids_last_through_retraining_and_a_new_kind_gets_a_new_one(world):
    before = world.by_domain("cluster")
    new = world.add(day=1, bot=5, ads=20, odd=6)
    world.cli("train")
    after = world.by_domain("cluster")
    assert all(after[name]["cluster"] == row["cluster"] for name, row in before.items() if row["cluster"])
    assert after[new["bot"][0]]["cluster"] == before[world.names["bot"][0]]["cluster"]
    assert after[new["odd"][0]]["cluster"] > max(row["cluster"] or 0 for row in before.values())


def test_the_mixture_has_ids_of_its_own_that_can_be_judged(world):
    before = world.by_domain("cluster")
    mixture = world.by_domain("cluster", "--method", "em", "--components", 5)
    assert not {row["cluster"] for row in mixture.values()} & {row["cluster"] for row in before.values()} - {None}
    number = mixture[world.names["cdn"][0]]["cluster"]
    world.cli("label", "set", "legitimate", "--cluster", number)
    assert world.by_domain("label", "list").keys() == {name for name in mixture if mixture[name]["cluster"] == number}
    assert world.by_domain("cluster") == before


def test_domains_do_not_cluster_by_the_log_that_they_came_from(empty_world):
    world, kinds = empty_world, ("bot", "kit", "ads", "cdn")
    world.add(**dict.fromkeys(kinds, 20))
    poor = (
        row
        for kind in kinds
        for n in range(20)
        for row in world.rows(kind, f"{kind}-{'abcdefghijklmnopqrst'[n]}proxy.example")
    )
    world.ingest(
        ({name: row[name] for name in ("time", "client", "url", "bytes_down")} for row in poor), "--source", "proxy"
    )
    world.cli("train")
    ids = defaultdict(set)
    for name, row in world.by_domain("cluster").items():
        ids[name[:3]].add(row["cluster"])
    assert sorted(map(tuple, ids.values())) == [(1,), (2,), (3,), (4,)]


def test_infected_machines_are_alike(world):
    world.cli("label", "set", "malicious", *world.names["bot"][:3])
    nearest = world.cli.json("similar", "--client", "pc1")[0]
    assert (nearest["client"], nearest["shared"][0]["domain"][:4]) == ("pc2", "bot-")
    clusters = {row["client"]: row["cluster"] for row in world.cli.json("cluster", "--level", "client")}
    assert {name for name in clusters if clusters[name] == clusters["pc1"]} == {"pc1", "pc2"}


def test_splits_and_merges_are_recorded_and_no_id_is_reused():
    old = np.array([1, 1, 1, 1, 1, 2, 2, 3, 3, 3, 4, 4, 0, 0])
    groups = np.array([0, 0, 0, 1, 1, 2, 2, 2, 2, 2, 3, 4, 5, 5])
    ids, events, next_id = lasting_ids(groups, old, 9)
    assert ids.tolist() == [1, 1, 1, 9, 9, 3, 3, 3, 3, 3, 0, 0, 10, 10]
    assert events == [("split", 9, 1, 2), ("born", 10, None, 2), ("merged", 2, 3, 2), ("ended", 4, None, 2)]
    assert next_id == 11


@pytest.mark.parametrize("seed", range(4))
def test_linkage_agrees_with_scipy(seed):
    vectors = blobs(seed, 600, 25, 0.3 + 0.15 * seed)
    expected = fcluster(linkage(vectors, "average", "cosine"), 1 - THRESHOLD, "distance")
    assert adjusted_rand_score(expected, link(vectors)) > 0.97


def test_linkage_joins_many_copies_of_similar_domains():
    assert len(set(link(blobs(0, 6, 1, 0.5).repeat(50, axis=0)))) == 1


def test_the_approximate_search_finds_most_of_the_exact_neighbours(monkeypatch):
    vectors = blobs(0, 4000, 100, 0.6)
    exact = np.argsort(-(vectors @ vectors.T), axis=1)[:, 1:6]
    monkeypatch.setattr(neighbours, "EXACT_PAIRS", 0)
    found = neighbours.nearest_others(vectors, 5)[1]
    assert (found[:, :, None] == exact[:, None]).any(2).mean() > 0.95


@pytest.mark.parametrize("seed", range(30))
def test_patterns_are_valid_and_hold_no_secret(seed):
    rng = np.random.default_rng(seed)
    secret = "k9Xq27fLz81Bv4Tn6"

    def text():
        return "".join(rng.choice(list("ab0/.?*[]\\(|é $=&-_^"), rng.integers(6)))

    urls = [
        Url(f"d{n}.test", f"d{n}.test", f"/{secret}/{text()}", f"{secret}=1&{text()}" if seed % 2 else None)
        for n in range(4)
    ]
    for pattern in url_patterns(urls):
        re.compile(pattern)
        assert secret not in pattern
    assert matched(host_pattern(urls), urls) == 1
