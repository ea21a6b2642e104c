import csv
import io
import json
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from benchmarks.views.browser import CHROMIUM, chromium, open_report

MARKUP = "</script><img/src=x/onerror=alert(1)><!--{{7*7}}\u202e\x1b[2J"
SECRETS = ("jo.smith", "s3cretResetToken77", "10.66.77.", "jo-laptop", "Spyglass", "ticket 4711", "jsmith")


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("there is no chromium on the PATH")
    with chromium() as context:
        yield context


@pytest.fixture
def view(browser):
    """Opens a report. It must raise no error, open no dialog and ask for no other file."""
    page, faults, asked = browser.new_page(), [], []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: asked.append(request.url))
    yield lambda path: (open_report(page, path), page)[1]
    page.close()
    assert not faults
    assert len(asked) == 1


@pytest.fixture(scope="module")
def hostile(make_cli, tmp_path_factory):
    """Two runs, so that there are alerts of each kind that names a client."""
    folder = tmp_path_factory.mktemp("hostile")
    cli = make_cli(folder / "store")
    for day in (1, 2):
        urls = [f"http://evil{n}.example/jsmith/{MARKUP}?to=jo.smith@corp.example" for n in range(6)]
        urls += ["http://jsmith.shop.example/reset/s3cretResetToken77", "http://jo-laptop/", "http://10.66.77.1/"]
        rows = [(f"2026-03-0{day} 10:00:00", f"10.66.77.{day}", url, f"Spyglass {MARKUP}") for url in urls]
        with (log := folder / f"{day}.csv").open("w") as file:
            csv.writer(file).writerows([("time", "client", "url", "user_agent"), *rows])
        if day == 1:
            judged = [*(f"evil{n}.example" for n in range(6)), "jo-laptop"]
            cli("label", "set", "malicious", *judged, "--category", MARKUP, "--note", "ticket 4711")
        cli("run", log)
    return cli


def written(cli, folder, *options):
    cli("report", "-o", folder / "report.html", *options)
    return folder / "report.html"


def data(path):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', path.read_text())[1])


def pixels(page, colour):
    counts = Image.open(io.BytesIO(page.locator("#map").screenshot())).convert("RGB").getcolors(1 << 24)
    return sum(count for count, found in counts if found == colour)


def test_nothing_personal_leaves_unless_revealed(hostile, tmp_path):
    assert {"malicious_domain", "new_client"} <= {alert["type"] for alert in hostile.json("alerts")}
    for path in (written(hostile, tmp_path), hostile.store / "report.html"):
        assert [secret for secret in SECRETS if secret in path.read_text()] == []
        assert data(path)["clients"] == ["client-1", "client-2"]
    revealed = written(hostile, tmp_path, "--reveal").read_text()
    assert [secret for secret in SECRETS if secret not in revealed] == ["ticket 4711"]
    assert "10.66.77.2 (client-2)" in revealed


@pytest.mark.parametrize("options", [(), ("--reveal",)])
def test_hostile_text_stays_text(hostile, view, tmp_path, options):
    page = view(written(hostile, tmp_path, *options))
    page.locator("#changes [data-domain^=evil]").first.click()
    expect(page.locator("#detail .picked")).to_contain_text(MARKUP[:40])
    assert (MARKUP[:40] in " ".join(page.locator("#detail code").all_inner_texts())) == bool(options)
    assert not {"\u202e", "\x1b"} & set(page.inner_text("body"))
    assert page.locator("img, a[href], iframe, form").count() == 0


def test_the_policy_stops_a_script_that_was_not_shipped(hostile, browser, tmp_path):
    path = written(hostile, tmp_path)
    assert "default-src 'none'" in path.read_text()
    path.write_text(path.read_text().replace("<footer>", "<script>document.title = 'changed'</script><footer>"))
    open_report(page := browser.new_page(), path)
    assert page.title().startswith("Domain report")


def test_the_page_agrees_with_the_commands(trained, tmp_path):
    found = data(written(trained, tmp_path))
    verdicts = [found["states"][state]["verdict"] for state in found["domains"]["state"]]
    clusters = [
        n for n, size in zip(found["islands"]["cluster"], found["islands"]["listed"], strict=True) for _ in range(size)
    ]
    spread = {(row["domain"], row["verdict"], row["cluster"]) for row in trained.json("label", "propagate")}
    assert set(zip(found["domains"]["name"], verdicts, clusters, strict=True)) == spread
    assert sum(found["daily"]) == trained.one("status")["connections"]
    place = found["islands"]["size"].index(max(found["islands"]["size"]))
    card = trained.one("show", "--cluster", found["islands"]["cluster"][place])
    assert (
        found["islands"]["clients"][place],
        sum(found["details"]["timeline"][found["details"]["place"].index(place)]),
    ) == (
        card["clients"],
        card["connections"],
    )


def test_an_analyst_finds_sorts_and_inspects(trained, view, tmp_path):
    page = view(written(trained, tmp_path))
    red, blue = (207, 42, 58), (59, 111, 212)
    assert pixels(page, red) > 20 > pixels(page, blue)

    page.get_by_role("button", name="Domains", exact=True).click()
    sizes = [int(text) for text in page.locator("#clusters td:nth-child(4)").all_inner_texts()]
    assert sizes == sorted(sizes, reverse=True) != sizes[::-1]

    judged = trained.json("label", "list", "--verdict", "malicious")[0]["domain"]
    page.fill("#search", f"hxxp://www.{judged.replace('.', '[.]')}/path")
    page.locator("#clusters tbody tr").click()
    cluster = trained.one("show", judged)["cluster"]
    expect(page.locator("#detail")).to_contain_text(f"domclust label set malicious --cluster {cluster}")
    expect(page.locator("#detail .picked")).to_contain_text(judged)

    # The map has moved to that cluster, whose most typical member is in the middle.
    page.locator("#map").click()
    expect(page.locator("#detail .picked b")).to_have_text(page.locator("#members .name").first.inner_text())
    page.click("#zoom-all")
    page.click("[data-colour=cluster]")
    page.wait_for_timeout(700)
    assert pixels(page, blue) > 20 > pixels(page, red)


def test_a_store_past_the_limit_keeps_what_is_malicious(trained, tmp_path, monkeypatch):
    monkeypatch.setattr("domclust.outputs.report.atlas.MOST", 150)
    names = data(path := written(trained, tmp_path))["domains"]["name"]
    assert len(names) == 150
    assert {row["domain"] for row in trained.json("label", "propagate", "--verdict", "malicious")} <= set(names)
    assert "hold 150 of the" in path.read_text()


@pytest.mark.parametrize("count", [1, 3])
def test_a_tiny_store(cli, visit, view, tmp_path, count):
    visit(*(f"http://site{n}.example/{'a/' * n}" for n in range(count)))
    assert "domclust train" in cli("report", "-o", tmp_path / "report.html", code=1).err
    cli("train")
    expect(view(written(cli, tmp_path)).locator("#detail")).to_contain_text("site")


def test_an_empty_store(cli, tmp_path):
    cli("label", "set", "malicious", "evil.example")
    assert "no domains yet" in written(cli, tmp_path).read_text()


@pytest.mark.parametrize("day", ["2026-03-03", "2026-04-01"])
def test_judged_domains_whose_traffic_was_pruned(trained, view, tmp_path, day):
    trained("prune", "--older-than", day)
    page = view(written(trained, tmp_path))
    judged = trained.json("label", "list", "--verdict", "malicious")[0]["domain"]
    page.fill("#search", judged)
    page.locator("#clusters tbody tr").click()
    expect(page.locator("#detail .picked")).to_contain_text(judged)
