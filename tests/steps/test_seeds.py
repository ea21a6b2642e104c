from domclust.steps.labels import Judgement, judge_cluster
from domclust.steps.seeds import seeds
from domclust.store.store import Store


def in_force(cli, among=None):
    rows = seeds(Store(cli.store), among).select("domain", "verdict", "source").rows()
    assert [row[0] for row in rows] == sorted({row[0] for row in rows})
    return {domain: (verdict, source) for domain, verdict, source in rows}


def feed(cli, name, *lines):
    cli("label", "import", "-", "--feed", name, stdin="\n".join(lines))


def test_analysts_outrank_feeds_which_outrank_clusters(cli):
    cli("label", "set", "legitimate", "a.test")
    feed(cli, "bad", "a.test", "b.test")
    judge_cluster(Store(cli.store), 1, ["a.test", "b.test", "c.test"], Judgement("legitimate"))
    cli("label", "skip", "d.test")
    assert in_force(cli) == {
        "a.test": ("legitimate", "analyst"),
        "b.test": ("malicious", "feed"),
        "c.test": ("legitimate", "cluster"),
    }
    assert list(in_force(cli, ["b.test", "z.test"])) == ["b.test"]


def test_feeds_that_disagree_cancel(cli):
    feed(cli, "bad", "a.test", "b.test")
    feed(cli, "worse", "b.test")
    feed(cli, "ranking", "1,a.test")
    assert in_force(cli) == {"b.test": ("malicious", "feed")}


def test_a_host_stands_for_its_domain_only_while_it_has_nearly_all_the_traffic(cli, visit):
    cli("label", "set", "malicious", "c2.a.test")
    assert in_force(cli) == {}
    visit("http://c2.a.test/", times=30)
    visit("http://www.a.test/")
    assert in_force(cli) == {"a.test": ("malicious", "analyst")}
    visit("http://www.a.test/", times=30)
    assert in_force(cli) == {}
    cli("label", "set", "malicious", "www.a.test")
    assert in_force(cli) == {"a.test": ("malicious", "analyst")}
    cli("label", "set", "legitimate", "www.a.test")
    assert in_force(cli) == {}


def test_a_url_on_the_bare_domain_is_not_widened_to_its_hosts(cli, visit):
    visit("http://a.test/", "http://www.a.test/")
    cli("label", "set", "malicious", "http://a.test/x")
    assert in_force(cli) == {}


def test_a_verdict_on_the_domain_beats_one_on_its_only_host(cli, visit):
    visit("http://www.a.test/")
    cli("label", "set", "legitimate", "a.test")
    assert "stays" in cli("label", "set", "malicious", "www.a.test").err
    assert in_force(cli) == {"a.test": ("legitimate", "analyst")}


def test_a_feeds_url_condemns_no_popular_shared_or_allowed_site(cli, visit):
    visit("http://popular.test/home", "http://outbreak.test/x.exe", clients=12)
    visit("http://rare.test/other", "https://github.com/", "http://ranked.test/x.exe")
    sites = ("popular.test", "outbreak.test", "rare.test", "github.com", "ranked.test")
    feed(cli, "urls", *(f"http://{site}/x.exe" for site in sites))
    feed(cli, "ranking", "1,ranked.test")
    assert in_force(cli) == {
        "outbreak.test": ("malicious", "feed"),
        "rare.test": ("malicious", "feed"),
        "ranked.test": ("legitimate", "feed"),
    }


def test_a_front_page_or_one_query_is_no_outbreak(cli, visit):
    visit("http://front.test/", "http://files.test/get?id=1", clients=12)
    feed(cli, "urls", "http://front.test/", "http://files.test/get?id=2")
    assert in_force(cli) == {}
