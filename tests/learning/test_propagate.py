from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from sklearn.kernel_ridge import KernelRidge

from domclust.embedding.beacons import beacon_scores
from domclust.steps.embed import load_model, sampled
from domclust.steps.propagate import propagate
from domclust.steps.space import current_space
from domclust.store.store import Store
from domclust.verdicts import panel
from domclust.verdicts.evidence import falls


def judge(world, verdict, kind, part=slice(3), category=None):
    world.cli("label", "set", verdict, *world.names[kind][part], *(("--category", category) if category else ()))


def said(world, guesses, kind, *keys):
    return {tuple(guesses[name][key] for key in keys) for name in world.names[kind][6:]}


def test_without_verdicts_it_abstains_on_all(world):
    guesses = world.cli.json("label", "propagate", "--min-confidence", 0)
    assert {(row["verdict"], row["source"], row["reason"]) for row in guesses} == {
        (None, None, "nothing judged is near")
    }


@pytest.mark.parametrize("method", ["neighbours", "em"])
def test_verdicts_spread_to_their_kind_and_no_further(world, method):
    judge(world, "malicious", "bot", category="botnet")
    judge(world, "legitimate", "ads")
    guesses = world.by_domain("label", "propagate", "--method", method, "--min-confidence", 0.6)
    assert said(world, guesses, "bot", "verdict", "category", "source") == {("malicious", "botnet", "propagated")}
    assert said(world, guesses, "ads", "verdict", "category") == {("legitimate", None)}
    for kind in ("kit", "cdn", "upd"):
        assert said(world, guesses, kind, "verdict", "reason") == {(None, "nothing judged is near")}
    assert set(guesses[world.names["bot"][9]]["evidence"]) == set(world.names["bot"][:3])
    assert all(row["verdict"] for row in world.cli.json("label", "propagate", "--min-confidence", 0))


def test_a_far_verdict_is_not_given_as_evidence(world):
    judge(world, "malicious", "bot", slice(2))
    judge(world, "malicious", "kit", slice(2))
    assert set(world.by_domain("label", "propagate")[world.names["bot"][9]]["evidence"]) == set(world.names["bot"][:2])


def test_the_first_verdict_spreads_and_unsetting_it_takes_all_back(world):
    judge(world, "malicious", "bot", slice(1))
    assert {row["domain"] for row in world.cli.json("label", "propagate") if row["verdict"]} == set(world.names["bot"])
    world.cli("label", "unset", world.names["bot"][0])
    assert not any(row["verdict"] for row in world.cli.json("label", "propagate"))


def test_it_can_be_sure_of_the_verdict_and_not_of_the_category(world):
    judge(world, "malicious", "bot", slice(0, 6, 2), "one")
    judge(world, "malicious", "bot", slice(1, 6, 2), "other")
    guesses = world.by_domain("label", "propagate")
    assert said(world, guesses, "bot", "verdict") == {("malicious",)}
    assert sum(guesses[name]["category"] is None for name in world.names["bot"][6:]) >= 7


def test_a_mistake_stands_is_pointed_out_and_does_not_spread(world):
    judge(world, "legitimate", "ads", slice(5))
    judge(world, "malicious", "ads", slice(5, 6))
    mistake, guesses = world.names["ads"][5], world.by_domain("label", "propagate")
    assert [name for name in guesses if guesses[name]["verdict"] == "malicious"] == [mistake]
    assert [name for name in guesses if guesses[name]["contradicted"]] == [mistake]
    assert mistake in world.cli("label", "propagate").err


def test_a_verdict_spreads_even_when_too_many_others_vote(world, monkeypatch):
    monkeypatch.setattr(panel, "VOTERS", 4)
    judge(world, "legitimate", "ads", slice(None))
    judge(world, "malicious", "upd", slice(None))
    judge(world, "malicious", "bot")
    assert said(world, world.by_domain("label", "propagate"), "bot", "verdict") == {("malicious",)}


def test_a_network_that_confuses_two_kinds_cannot_spread_a_verdict_between_them(world):
    judge(world, "malicious", "kit")
    store = Store(world.cli.store)
    space = current_space(store)
    confused = space.points.stored.copy()
    confused[space.rows(world.names["upd"])] = confused[space.rows(world.names["kit"])[0]]
    verdicts = propagate(store, space=replace(space, points=replace(space.points, stored=confused)))
    assert set(verdicts.filter(verdict="malicious")["domain"]) == set(world.names["kit"])


def test_a_small_category_spreads_even_when_too_many_others_vote(world, monkeypatch):
    monkeypatch.setattr(panel, "VOTING_CLASSES", 1)
    judge(world, "legitimate", "ads", slice(9), "ad")
    judge(world, "malicious", "bot", category="botnet")
    assert said(world, world.by_domain("label", "propagate"), "bot", "verdict", "category") == {("malicious", "botnet")}


def test_a_split_vote_is_an_abstention(world):
    judge(world, "legitimate", "cdn", slice(3))
    judge(world, "malicious", "cdn", slice(3, 6))
    assert said(world, world.by_domain("label", "propagate"), "cdn", "verdict", "reason") == {
        (None, "neighbours disagree")
    }


def test_show_gives_the_same_verdict_with_its_evidence(world):
    judge(world, "malicious", "bot")
    name = world.names["bot"][9]
    shown, listed = (
        world.cli.one("show", f"hxxp://www.{name.replace('.', '[.]')}/x"),
        world.by_domain("label", "propagate")[name],
    )
    assert (shown["verdict"], shown["confidence"]) == ("malicious", listed["confidence"])
    assert [row["domain"] for row in shown["evidence"]] == listed["evidence"]
    assert (shown["connections"], shown["clients"], shown["totals"]["packets_up"]) == (4, 2, None)
    worst = world.cli.one("show", "--client", "pc1")["domains"]
    assert {row["domain"] for row in worst[:15]} == set(world.names["bot"])


def test_a_trait_given_as_evidence_does_carry_the_match(world):
    store, pair = Store(world.cli.store), sorted(world.names["bot"][:2])
    space = current_space(store)
    model, (connections,) = load_model(store, space.model), sampled(store, space.table[space.rows(pair)])

    def similarity(frame):
        points = model.points(frame)
        return points.similarity(points.take(np.array([0])))[1]

    fall = falls(space.points, *space.rows(pair))
    assert max(fall, key=fall.get) == "URL"
    one_without = connections.with_columns(pl.when(pl.col("domain") == pair[0]).then(pl.col("path", "query")))
    assert similarity(connections) - similarity(one_without) >= fall["URL"] > 0
    assert "gate" in world.cli.json("similar", pair[0])[0]["shared"][0]["value"]


def test_the_vote_is_kernel_ridge_regression(world):
    points, rows = current_space(Store(world.cli.store)).points, np.arange(0, 180, 9)
    seeds = panel.Seeds(rows, rows % 4, np.zeros(4, bool), np.ones(4, bool))
    learnt = points.vectors[:, : points.learnt]
    kernel = (
        panel.EXACT_SHARE * (points.traits @ points.traits.T).toarray() + (1 - panel.EXACT_SHARE) * learnt @ learnt.T
    )
    peer = KernelRidge(panel.RIDGE, kernel="precomputed").fit(kernel[np.ix_(rows, rows)], np.eye(4)[rows % 4])
    assert np.allclose(panel.Panel(points, seeds, 1).votes(points), peer.predict(kernel[:, rows]), atol=1e-4)


def test_the_queue_is_varied_and_moves_on(world):
    first = world.cli.json("label", "next", "-n", 6)
    assert {row["domain"][:3] for row in first} == set(world.names)
    assert first[0]["settles"] == 60
    judged, skipped = first[0]["domain"], first[1]["domain"]
    world.cli("label", "set", "legitimate", *world.names[judged[:3]][:3])
    world.cli("label", "skip", skipped)
    assert skipped not in world.by_domain("label", "next", "-n", 500)
    assert judged[:3] not in {name[:3] for name in world.by_domain("label", "next", "-n", 3)}


def test_a_jittered_beacon_leads_the_hunt(world):
    times = 1_772_400_000 + np.random.default_rng(0).uniform(42, 78, 60).cumsum()
    world.ingest({"time": time, "client": "pc7", "host": "quiet.example", "server_port": 443} for time in times)
    first = world.cli.json("label", "next", "--order", "suspicion")[0]
    assert (first["domain"], first["rarity"]) == ("quiet.example", 1)
    assert 50 < first["period"] < 70
    assert "quiet.example" in world.by_domain("label", "next", "-n", 5)


def test_a_new_rare_domain_stays_in_the_queue_though_guessed_legitimate(world):
    for kind in ("ads", "cdn", "upd", "bot", "kit", "odd"):
        judge(world, "legitimate", kind, slice(None))
    world.ingest(world.rows("cdn", "cdn-newest.example", day=1, clients=["pc4"], times=6))
    (row,) = world.cli.json("label", "next")
    assert (row["domain"], row["verdict"]) == ("cdn-newest.example", "legitimate")


@pytest.mark.parametrize("seed", range(5))
def test_random_arrivals_are_no_beacon_and_a_pause_does_not_hide_one(seed):
    rng = np.random.default_rng(seed)
    gaps = {"random": rng.exponential(60, 200), "timer": np.append(rng.uniform(54, 66, 199), 40_000)}
    rows = [(name, "pc", int(time * 1e6)) for name in gaps for time in rng.permutation(gaps[name]).cumsum()]
    times = pl.LazyFrame(rows, ["domain", "client", "time"], orient="row").cast({"time": pl.Datetime("us")})
    scores = dict(beacon_scores(times).select("domain", "beacon").iter_rows())
    assert scores["random"] < 0.25 < 0.9 < scores["timer"]
