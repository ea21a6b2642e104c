import random

import polars as pl
import pytest

from domclust.embedding.losses import LOSSES

QUICK = ("--steps", 5, "--batch", 32)


@pytest.fixture
def truth(sample):
    return pl.read_csv(sample / "truth.csv").select("domain", "verdict", "category")


def judge(cli, verdicts):
    verdicts.write_csv(cli.store.parent / "verdicts.csv")
    cli("label", "import", cli.store.parent / "verdicts.csv")


def test_every_loss_and_both_baselines_are_compared_on_one_split(trained, truth):
    judge(trained, truth)
    model = trained.one("status")["model"]
    rows = trained.json("evaluate", "--architecture", "default,thesis", "--loss", ",".join(LOSSES), *QUICK)
    expected = [(name, loss) for name in ("default", "thesis") for loss in LOSSES]
    assert [(row["architecture"], row["loss"]) for row in rows] == [*expected, ("mean", None)]
    assert len({(row["taught"], row["held_out"], row["majority"]) for row in rows}) == 1
    for row in rows:
        # The thesis's network starts from random weights, and five steps take it only a little past chance.
        assert row["accuracy"] > (1.5 * row["majority"] if row["architecture"] == "thesis" else 0.85)
        assert row["seed_curve"][0]["accuracy"] < row["seed_curve"][-1]["accuracy"]
        assert row["ratio"] == pytest.approx(row["separation"] / row["homogeneity"])
    assert [point["step"] for point in rows[0]["learning_curve"]] == [0, 1, 2, 3, 4, 5]
    assert trained.one("status")["model"] == model


def test_random_verdicts_score_as_chance(trained, truth):
    coin = random.Random(0)
    judge(trained, truth.select("domain", verdict=pl.Series(coin.choices(["malicious", "legitimate"], k=len(truth)))))
    assert trained.json("evaluate", "--loss", "triplet", "--two-classes", "--steps", 25)[0]["accuracy"] < 0.65


def test_by_time_a_campaign_that_is_new_cannot_be_recalled(trained, truth):
    judge(trained, truth)
    row = trained.json("evaluate", "--by-time", "--loss", "contrastive", *QUICK)[0]
    assert row["test_day"] == "2026-03-03"
    assert row["recall"]["malicious/ransomware"] == 0
    assert row["recall"]["malicious/botnet"] > 0.8
    assert "before it (found: 0)" in trained("evaluate", "--day", "2026-03-02", code=1).err


def test_a_person_gets_tables_and_curves(trained):
    result = trained("evaluate", "--loss", "contrastive", *QUICK)
    assert "mostly chance" in result.err
    for text in ("b  mean model", "commonest class", "Accuracy against the number of seeds", "aaa"):
        assert text in result.out


def test_too_few_verdicts(cli, visit):
    visit("http://a.test/", "http://b.test/x", "http://c.test/y", "http://d.test/y")
    assert "four verdicts" in cli("evaluate", code=1).err
    for name in "abcd":
        cli("label", "set", "malicious", f"{name}.test", "--category", name)
    result = cli("evaluate", "--json", *QUICK)
    assert "Left out triplet" in result.err
    assert len(result.out.splitlines()) == 3


@pytest.mark.parametrize("architecture", ["thesis", "mean"])
def test_the_thesis_architectures_serve_the_product(trained, truth, architecture):
    trained("train", "--architecture", architecture, "--loss", "magnet", "--index", "spectral")
    botnet = truth.filter(category="botnet")["domain"]
    assert trained.json("similar", botnet[0])[0]["domain"] in botnet
