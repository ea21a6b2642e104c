import numpy as np
import polars as pl
import pytest
import torch

from domclust.embedding.ragged import offsets_of
from domclust.embedding.tables import TableBags, standardise


def write_bags(path, signal):
    """A positive bag has one shifted instance among six."""
    random = np.random.default_rng(0)
    bag = np.repeat(np.arange(80), 6)
    features = random.normal(size=(len(bag), 4))
    features[(bag % 2 == 1) & (np.arange(len(bag)) % 6 == 0), :2] += signal
    frame = pl.DataFrame({"bag": bag, "label": bag % 2, "features": features}).sample(fraction=1, shuffle=True, seed=0)
    frame.write_parquet(path)
    return frame


@pytest.mark.parametrize(
    "options",
    [("--loss", "contrastive"), ("--loss", "triplet"), ("--loss", "magnet", "--architecture", "thesis", "--gap", 1)],
)
def test_bags_with_a_witness_are_told_apart(cli, tmp_path, options):
    write_bags(tmp_path / "witness.parquet", 7)
    row = cli.one("experiment", "bags", tmp_path / "witness.parquet", "--folds", 2, *options)
    assert (row["dataset"], row["loss"], row["majority"]) == ("witness", options[1], 0.5)
    assert row["accuracy"] > 0.85


def test_labels_of_test_folds_do_not_leak(cli, tmp_path):
    write_bags(tmp_path / "noise.parquet", 0)
    assert cli.one("experiment", "bags", tmp_path / "noise.parquet", "--loss", "triplet")["accuracy"] < 0.65


def test_scaling_ignores_the_test_bags():
    instances = torch.randn(20, 3, generator=torch.Generator().manual_seed(0))
    changed = torch.cat([instances[:10], instances[10:] * 50])
    offsets = offsets_of(torch.tensor([5] * 4))
    first, second = (standardise(TableBags(offsets, x), torch.arange(2)).instances for x in (instances, changed))
    assert first[:10].equal(second[:10])


def test_bags_in_csv_score_as_in_parquet(cli, tmp_path):
    frame = write_bags(tmp_path / "set.parquet", 3)
    frame.with_columns(pl.col("features").arr.to_struct()).unnest("features").write_csv(tmp_path / "set.csv")
    first, second = cli.json("experiment", "bags", *tmp_path.glob("set.*"), "--architecture", "mean")
    assert first["accuracy"] == second["accuracy"] > 0.5


@pytest.fixture
def flows(tmp_path):
    random = np.random.default_rng(0)
    kind = random.choice(3, 3000, p=[0.8, 0.15, 0.05])
    frame = pl.DataFrame(
        {
            "bytes": np.round(random.lognormal(np.array([6, 1, 11])[kind], 0.3), 2),
            "state": np.array(["done", "half", "done"])[kind],
            "category": np.array(["normal", "flood", "theft"])[kind],
        }
    )
    frame.write_csv(tmp_path / "flows.csv")
    return tmp_path / "flows.csv"


@pytest.mark.parametrize("options", [("--method", "em"), ("--method", "semi-em"), ("--method", "em", "--subsets")])
def test_a_mixture_finds_the_kinds_of_flow(cli, flows, options):
    row = cli.one("experiment", "table", flows, "--trials", 2, "--components", 4, "--labelled", 0.05, *options)
    assert row["accuracy"] > 0.99
    assert row["detection_rate"] > 0.8
    assert ("anomaly_auc" in row) == ("--subsets" in options)
    assert row["majority"] == pytest.approx(0.99 if "--subsets" in options else 0.8, abs=0.02)


def test_a_shifted_test_file_is_scored_by_the_training_rows_classes(cli, flows, tmp_path):
    shifted = pl.read_csv(flows).with_columns(pl.col("category").replace("theft", "novel"))
    shifted.select(shifted.columns[::-1]).write_parquet(tmp_path / "later.parquet")
    row = cli.one("experiment", "table", flows, "--trials", 1, "--test", tmp_path / "later.parquet")
    assert row["recall"] == {"flood": 1, "normal": 1, "novel": 0}


def test_rules_on_a_table_as_a_spreadsheet_saves_it(cli, flows, tmp_path):
    (tmp_path / "rules.toml").write_text('[big]\nverdict = "malicious"\nwhen = "bytes > 9000.5"')
    frame = pl.read_csv(flows)
    flows.write_text("Flows\n\n" + frame.rename(str.title).write_csv(separator=";", decimal_comma=True) + ";;\n")
    row = cli.one("experiment", "table", flows, "--method", "rules", "--rules", tmp_path / "rules.toml")
    assert row["accuracy"] == pytest.approx((frame["category"] != "flood").mean())
    assert "--rules" in cli("experiment", "table", flows, "--method", "rules", code=1).err


def test_a_column_that_gives_the_label_away_is_named(cli, flows):
    pl.read_csv(flows).with_columns(twin=pl.col("category") + "!").write_csv(flows)
    assert "twin" in cli("experiment", "table", flows, "--trials", 1).err
    assert not cli("experiment", "table", flows, "--trials", 1, "--ignore", "twin").err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,kind\n1,x\n", "no header with the column 'category'"),
        ("a,category\n1,x\n2,\n3,y\n", "row 2 has no category"),
        ("a,category\n1,x\n2,y\n3 kB,y\n", "'3 kB'"),
        ("a,category\n", "no rows"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(cli, tmp_path, text, cause):
    (tmp_path / "bad.csv").write_text(text)
    assert cause in cli("experiment", "table", tmp_path / "bad.csv", code=1).err


def test_nsl_kdd(cli, shared):
    table = ("experiment", "table", shared / "tables/nsl-kdd/train20.csv.gz", "--ignore", "attack,difficulty")
    assert cli.one(*table, "--trials", 1)["accuracy"] > 0.94
    assert cli.one(*table, "--method", "rules")["accuracy"] > 0.9
