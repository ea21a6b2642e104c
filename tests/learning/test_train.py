from datetime import UTC, date, datetime, timedelta

import numpy as np
import polars as pl
import pytest
import torch

from domclust.embedding import model, window
from domclust.embedding.network import TraitNetwork
from domclust.steps.space import current_space
from domclust.store.store import Store


def vectors(cli):
    return current_space(Store(cli.store)).vectors


def test_the_same_seed_gives_the_same_model(world):
    first, before = world.cli.one("status")["model"], vectors(world.cli)
    assert world.cli.one("train", "--seed", 1, "--steps", 5)["model"] != first
    assert world.cli.one("train", "--seed", 0)["model"] == first
    assert np.array_equal(vectors(world.cli), before)


def test_training_again_on_the_same_input_changes_nothing(world):
    first = world.cli.one("status")["model"]
    assert world.cli.one("train") | {"model": first, "promoted": False} == world.cli.one("train")


def test_training_draws_a_kind_together(world):
    def tightness():
        space = current_space(Store(world.cli.store))
        bots = space.vectors[space.rows(world.names["bot"])]
        return (bots @ bots.T).mean()

    trained = tightness()
    world.cli("train", "--steps", 0)
    assert trained > tightness()


@pytest.mark.parametrize("loss", ["triplet", "magnet"])
def test_a_supervised_loss_says_what_it_needs_and_then_works(world, loss):
    assert "two or more classes" in world.cli("train", "--loss", loss, code=1).err
    for kind, verdict in (("bot", "malicious"), ("ads", "legitimate"), ("cdn", "legitimate")):
        world.cli("label", "set", verdict, *world.names[kind][:4], "--category", kind)
    assert world.cli.one("train", "--loss", loss, "--steps", 10)["loss"] == loss
    guesses = world.by_domain("label", "propagate", "--min-confidence", 0)
    assert {guesses[name]["category"] for name in world.names["bot"]} == {"bot"}


@pytest.mark.parametrize("options", [("--loss", "cpc"), ("--loss", "cpc-random"), ("--architecture", "thesis")])
def test_other_losses_and_networks_embed_every_domain(world, options):
    assert world.cli.one("train", "--steps", 5, *options)["promoted"]
    assert np.allclose(np.linalg.norm(vectors(world.cli), axis=1), 1, atol=0.01)


def test_new_domains_are_embedded_and_judged_without_training(world):
    model_before = world.cli.one("status")["model"]
    world.cli("label", "set", "malicious", *world.names["bot"][:3])
    (new,) = world.add(day=1, bot=1)["bot"]
    guesses = world.by_domain("label", "propagate")
    assert guesses[new]["verdict"] == "malicious"
    assert guesses[new]["cluster"] == guesses[world.names["bot"][0]]["cluster"]
    assert world.cli.one("status")["model"] == model_before


def test_one_request_and_thousands_both_find_their_kind(world):
    world.ingest(world.rows("cdn", "once.example", clients=["pc1"], times=1))
    world.ingest(world.rows("cdn", "busy.example", clients=[f"pc{n}" for n in range(20)], times=300))
    for name in ("once.example", "busy.example"):
        assert world.cli.json("similar", name, "-n", 1)[0]["domain"].startswith(("cdn-", "once.", "busy."))


def test_the_next_day_starts_from_the_last_model_and_can_be_rolled_back(world):
    first = world.cli.one("status")["model"]
    new = world.add(day=1, bot=3)["bot"]
    second = world.cli.one("train")
    assert second["warm_start"] == first != second["model"]
    assert world.cli.one("models", "rollback")["model"] == first
    assert [row["current"] for row in world.cli.json("models", "list")] == [False, True]
    assert set(new) <= world.by_domain("cluster").keys()
    assert "No earlier model" in world.cli("models", "rollback", code=1).err


def spoil(monkeypatch, change):
    forward = TraitNetwork.forward
    monkeypatch.setattr(TraitNetwork, "forward", lambda self, bags: change(forward(self, bags), self.training))


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda found, training: found * np.nan if training else found, "stopped being a number"),
        (lambda found, training: found if training else found * np.nan, "not numbers"),
        (lambda found, training: found * 0 + 1, "collapsed"),
        (lambda found, training: found if training else torch.randn_like(found), "held-out verdicts"),
    ],
)
def test_a_bad_model_does_not_replace_a_good_one(world, monkeypatch, change, problem):
    good = world.cli.one("status")["model"]
    for kind in ("ads", "cdn", "upd"):
        world.cli("label", "set", "legitimate", *world.names[kind][:30], "--category", kind)
    spoil(monkeypatch, change)
    done = world.cli("train", "--steps", 2)
    assert problem in done.err
    assert world.cli.one("status")["model"] == good


def test_a_damaged_model_is_named_and_training_repairs_it(world):
    name = world.cli.one("status")["model"]
    path = world.cli.store / "models" / name / "weights.safetensors"
    path.write_bytes(path.read_bytes()[:-9] + b"overwrite")
    world.add(day=1, bot=1)
    assert name in world.cli("cluster", code=1).err
    assert world.cli.one("train", "--steps", 2)["promoted"]
    world.cli("cluster")


@pytest.mark.parametrize("count", [0, 1, 3])
def test_tiny_stores(cli, visit, count):
    Store(cli.store, create=True)
    names = [f"site{n}.example" for n in range(count)]
    if names:
        visit(*(f"http://{name}/{name}" for name in names))
    cli("train")
    cli("label", "set", "malicious", "site0.example")
    for command in (
        ("cluster",),
        ("cluster", "--method", "em"),
        ("label", "propagate"),
        ("label", "propagate", "--method", "em"),
    ):
        cli(*command)
        assert sorted(row["domain"] for row in cli.json(*command)) == names
    assert len(cli.json("label", "next")) == max(count - 1, 0)
    assert len(cli.json("cluster", "--level", "client")) == min(count, 1)
    for name in names:
        assert len(cli.json("similar", name)) == count - 1
        assert cli.one("show", name)["connections"] == 1


def test_an_unknown_device_is_a_usage_error(world):
    assert "no device" in world.cli("train", "--device", "cuda:99", code=2).err
    assert model.choose_device("auto").type == ("cuda" if torch.cuda.is_available() else "cpu")


def test_the_window_ignores_a_stray_date_and_widens_for_domains(monkeypatch):
    days = {date(2026, 1, 1) + timedelta(n): 1000 for n in range(60)}
    seen = pl.Series([datetime(day.year, day.month, day.day, tzinfo=UTC) for day in days])
    monkeypatch.setattr(window, "LEAST_DOMAINS", 5)
    assert window.window_start(days, seen, 30) == date(2026, 1, 31)
    assert window.window_start(days | {date(2026, 9, 9): 2, date(2999, 1, 1): 5000}, seen, 30) == date(2026, 1, 31)
    monkeypatch.setattr(window, "LEAST_DOMAINS", 50)
    assert window.window_start(days, seen, 30) == date(2026, 1, 11)


def test_verdicts_draw_a_border_through_look_alikes(world):
    """These domains differ in the size of their replies, which only the verdicts call different kinds."""
    names = [f"two-{first}{second}.example" for first in "abcde" for second in "abcdefgh"]
    rows = [
        row | {"bytes_down": 90 if number % 2 else 9000}
        for number, name in enumerate(names)
        for row in world.rows("bot", name)
    ]
    world.ingest(rows)

    def across():
        world.cli("train", "--force")
        space = current_space(Store(world.cli.store))
        return (space.vectors[space.rows(names[::2])] @ space.vectors[space.rows(names[1::2])].T).mean()

    before = across()
    world.cli("label", "set", "malicious", *names[:8:2])
    world.cli("label", "set", "legitimate", *names[1:8:2])
    assert across() < before - 0.1
