import csv

import pytest


@pytest.fixture
def truth(sample):
    with (sample / "truth.csv").open() as file:
        return {row["domain"]: row for row in csv.DictReader(file)}


@pytest.fixture
def hour(first_day, tmp_path):
    """Runs on some more requests, each a client and a URL, and returns the new alerts."""

    def run(*requests):
        path = tmp_path / f"hour-{len(list(tmp_path.iterdir()))}.csv"
        rows = (
            f"{1_772_536_000 + n + len(list(tmp_path.iterdir()))},{c},{url}\n" for n, (c, url) in enumerate(requests)
        )
        path.write_text("time,client,url\n" + "".join(rows))
        result = first_day.one("run", path, "--no-train")
        alerts = first_day.json("alerts", "--after", result["alerts_after"])
        assert sum(result["alerts"].values()) == len(alerts)
        return alerts

    return run


def of_type(alerts, name):
    return [alert for alert in alerts if alert["type"] == name]


def judged(cli, verdict):
    return next(row["domain"] for row in cli.json("label", "list") if row["verdict"] == verdict)


def test_the_first_run_is_a_baseline_but_reports_malicious_domains(first_day):
    alerts = first_day.json("alerts")
    assert {alert["type"] for alert in alerts} == {"malicious_domain"}
    malicious = first_day.json("label", "propagate", "--verdict", "malicious")
    assert {alert["domain"] for alert in alerts} == {row["domain"] for row in malicious}
    reached = first_day.json("search", alerts[0]["domain"])
    assert alerts[0]["clients"] == sorted({row["client"] for row in reached})


def test_the_second_day_raises_what_is_new_once(first_day, sample, truth):
    old = {row["domain"] for row in first_day.json("cluster")}
    result = first_day.one("run", sample / "zeek")
    new = {row["domain"] for row in first_day.json("cluster")} - old
    alerts = first_day.json("alerts", "--after", result["alerts_after"])
    assert result["trained"]
    assert (result["new_domains"], result["domains"]) == (len(new), len(new | old))
    assert sorted(alert["domain"] for alert in of_type(alerts, "new_domain")) == sorted(new)
    kinds = {truth[domain]["category"] for alert in of_type(alerts, "new_cluster") for domain in alert["domains"]}
    assert kinds == {"stealer", "ransomware"}
    assert {truth[alert["domain"]]["category"] for alert in of_type(alerts, "malicious_domain")} >= {"botnet"}
    assert (first_day.store / "report.html").stat().st_mode & 0o077 == 0

    again = first_day.one("run", sample / "zeek")
    assert (again["connections"], again["changed"], again["alerts"], again["model"]) == (0, False, {}, result["model"])
    assert first_day("run", sample / "zeek").out == "Nothing new.\n"


def test_no_train_judges_new_domains_and_leaves_training_to_the_daily_run(first_day, sample):
    model = first_day.one("status")["model"]
    hourly = first_day.one("run", sample / "zeek", "--no-train")
    assert (hourly["model"], hourly["report"]) == (model, None)
    assert hourly["alerts"]["malicious_domain"] > 0
    assert hourly["malicious"] == len(first_day.json("label", "propagate", "--verdict", "malicious"))
    daily = first_day.one("run", sample / "zeek", "--steps", 2)
    assert (daily["connections"], daily["new_domains"], daily["trained"]) == (0, 0, True)

    first_day("models", "rollback")
    assert first_day.one("run", sample / "zeek", "--steps", 2)["model"] == model


def test_each_new_client_of_a_malicious_domain_is_raised_once(first_day, hour):
    url = f"http://{judged(first_day, 'malicious')}/"
    assert [(alert["type"], alert["client"]) for alert in hour(("pc1", url), ("pc1", url))] == [("new_client", "pc1")]
    assert [alert["client"] for alert in hour(("pc1", url), ("pc2", url))] == ["pc2"]


def test_a_verdict_that_lapses_and_returns_is_no_news_but_the_clients_meanwhile_are(first_day, hour):
    hour(("pc1", "http://odd.test/"))
    first_day("label", "set", "malicious", "odd.test")
    assert [alert["clients"] for alert in hour()] == [["pc1"]]
    first_day("label", "unset", "odd.test")
    assert hour(("pc2", "http://odd.test/")) == []
    first_day("label", "set", "malicious", "odd.test")
    assert [(alert["type"], alert["client"]) for alert in hour()] == [("new_client", "pc2")]


def test_a_flipped_verdict_is_raised_and_starting_verdicts_do_not_undo_it(first_day, hour, sample):
    domain = judged(first_day, "legitimate")
    first_day("label", "set", "malicious", domain)
    assert {alert["type"] for alert in hour() if alert["domain"] == domain} == {"verdict_flipped", "malicious_domain"}
    again = first_day.one("run", sample / "zeek/2026-03-02", "--verdicts", sample / "verdicts.csv", "--no-train")
    assert again["alerts"] == {}
    assert {row["domain"]: row["verdict"] for row in first_day.json("label", "list")}[domain] == "malicious"


def test_a_domain_is_announced_as_malicious_only_once(first_day, hour):
    domain = judged(first_day, "malicious")
    for verdict in ("legitimate", "malicious"):
        first_day("label", "set", verdict, domain)
        assert [alert["type"] for alert in hour() if alert["domain"] == domain] == ["verdict_flipped"]


def test_a_feed_that_contradicts_a_verdict_is_raised_once(first_day, hour, tmp_path):
    domain = judged(first_day, "legitimate")
    (feed := tmp_path / "feed.txt").write_text(f"{domain}\n{judged(first_day, 'malicious')}\nunseen.test\n")
    first_day("label", "import", feed, "--feed", "threats")
    assert [(alert["type"], alert["domain"], alert["feed"]) for alert in hour()] == [
        ("feed_contradiction", domain, "threats")
    ]
    first_day("label", "import", feed, "--feed", "threats")
    assert hour() == []


def test_a_legitimate_domain_that_behaves_anew_is_raised_once(first_day, hour):
    domain = judged(first_day, "legitimate")
    hijacked = [("pc1", f"http://{domain}/panel/gate.php?id={n:016x}&build=123") for n in range(2**60, 2**60 + 10)]
    assert [(alert["type"], alert["domain"]) for alert in hour(*hijacked)] == [("behaviour_changed", domain)]
    assert of_type(hour(*hijacked), "behaviour_changed") == []


def test_a_rejected_model_is_an_alert_and_the_run_ends_with_the_old_one(first_day, sample, monkeypatch):
    model = first_day.one("status")["model"]
    monkeypatch.setattr("domclust.steps.train.fault", lambda points: "it collapsed")
    result = first_day.one("run", sample / "zeek", "--steps", 2)
    assert (result["model"], result["alerts"]["model_rejected"]) == (model, 1)
    assert result["new_domains"] > 0
    assert first_day.one("run", sample / "zeek", "--steps", 2)["alerts"] == {}


def test_an_ignore_list_applies_to_what_is_stored(first_day, hour):
    domain, before = judged(first_day, "malicious"), first_day.one("status")["last_run"]["domains"]
    (first_day.store / "settings.toml").write_text(f'ignore_domains = ["{domain}"]')
    assert hour(("pc1", f"http://{domain}/")) == []
    assert first_day.one("status")["last_run"]["domains"] == before - 1


@pytest.mark.parametrize("count", [0, 1, 3])
def test_a_tiny_store_gives_a_quiet_answer(cli, tmp_path, count):
    rows = (f"1772400000,pc,http://site{n}.test/\n" for n in range(count))
    (log := tmp_path / "log.csv").write_text("time,client,url\n" + "".join(rows))
    done = cli("run", log, "--quiet")
    assert (done.out, done.err) == ("", "")
    assert cli.one("status")["last_run"]["domains"] == count
    assert "No alerts" in cli("alerts").out


def test_a_refused_file_fails_the_run_but_the_rest_is_done(first_day, sample, tmp_path):
    (junk := tmp_path / "junk.log").write_text("no log\nat all\n")
    assert first_day.one("run", junk, sample / "zeek", "--no-train", code=1)["new_domains"] > 0


def test_alerts_can_be_filtered_and_fit_a_screen(trained):
    every = trained.json("alerts")
    assert [alert["id"] for alert in every] == list(range(1, len(every) + 1))
    assert trained.json("alerts", "--after", 20) == every[20:]
    assert trained.json("alerts", "--severity", "low") == [alert for alert in every if alert["severity"] != "info"]
    assert "new_client" in trained("alerts", "--type", "nonsense", code=2).err
    shown = trained("alerts").out
    assert len(shown.splitlines()) <= 30
    assert all(text in shown for text in ("is malicious", "is new", "first time", "--json lists all"))
