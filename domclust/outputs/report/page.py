"""Put the page together. Its policy lets only these very scripts run, and lets nothing be fetched."""

import base64
import hashlib
from datetime import UTC, datetime
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from domclust.outputs.report.atlas import atlas, with_islands
from domclust.outputs.report.facts import Facts
from domclust.outputs.report.masks import client_names, domain_names
from domclust.outputs.report.overview import overview
from domclust.outputs.report.visits import count_visits

ASSETS = Path(__file__).with_name("assets")
BOKEH = ("bokeh.min.js", "bokeh-api.min.js")
SCRIPTS = ("data.js", "map.js", "detail.js", "table.js", "main.js")


def render(facts: Facts | None, reveal: bool) -> str:
    """Without facts, a page that says that the store is empty."""
    templates = Environment(
        loader=FileSystemLoader(ASSETS), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters |= {"n": "{:,}".format, "day": "{:%Y-%m-%d}".format, "time": "{:%Y-%m-%d %H:%M}".format}
    scripts = _scripts() if facts else []
    hashes = [base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts]
    content = _content(facts, reveal) if facts else {"data": None}
    page = templates.get_template("page.html")
    return page.render(content, reveal=reveal, made=datetime.now(UTC), scripts=scripts, hashes=hashes)


def _content(facts: Facts, reveal: bool) -> dict[str, Any]:
    domains = with_islands(facts)
    visits = count_visits(facts, domains)
    clients = client_names(visits.clients, reveal)
    names = domains["domain"] if reveal else domain_names(domains["domain"], visits.clients["client"])
    domains = domains.with_columns(name=names)
    shared = {"clients": clients.to_list(), "days": [str(day) for day in facts.days], "reveal": reveal}
    data = atlas(facts, domains, visits, reveal) | shared | {"daily": visits.daily}
    return overview(facts, domains, visits, clients) | {"data": data, "models": facts.models}


def _scripts() -> list[str]:
    """BokehJS is read from its package, since importing Bokeh takes longer than all the rest."""
    bundles = Path(str(distribution("bokeh").locate_file("bokeh/server/static/js")))
    files = [bundles / name for name in BOKEH] + [ASSETS / name for name in SCRIPTS]
    return [path.read_text(encoding="utf-8") for path in files]
