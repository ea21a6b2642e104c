import pytest


def truncate(path):
    path.write_bytes(path.read_bytes()[:200])
    return path.name


def scribble(path):
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 4] + bytes(len(content) // 2) + content[len(content) * 3 // 4 :])
    return path.name


@pytest.mark.parametrize("damage", [truncate, scribble])
@pytest.mark.parametrize(
    ("pattern", "command"), [("bags/*/*", "search --json"), ("summaries/*sample*", "train --force")]
)
def test_a_damaged_part_is_named(first_day, damage, pattern, command):
    name = damage(next(first_day.store.glob(pattern)))
    assert name in first_day(*command.split(), code=1).err


def test_a_damaged_model_is_named_and_the_daily_run_replaces_it(first_day, sample):
    model = first_day.one("status")["model"]
    scribble(first_day.store / "models" / model / "weights.safetensors")
    assert model in first_day("run", sample / "zeek", "--no-train", code=1).err
    assert model in first_day("run", sample / "zeek", "--steps", 2).err
    assert first_day.one("status")["model"] != model
    assert first_day.json("alerts", "--type", "new_domain")


def test_a_damaged_memory_of_alerts_is_named_and_starts_a_new_baseline(first_day, sample):
    truncate(next(first_day.store.glob("seen/*/domains.parquet")))
    assert "is damaged" in first_day("run", sample / "zeek", "--no-train").err
    assert {alert["type"] for alert in first_day.json("alerts")} == {"malicious_domain"}
