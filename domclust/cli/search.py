"""`search`."""

from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from domclust.cli import lists
from domclust.cli.call import Call, command
from domclust.cli.labels import Names
from domclust.cli.options import end_moment, moment
from domclust.errors import UsageError

if TYPE_CHECKING:
    from domclust.steps.search import Query

app = typer.Typer()

Action = StrEnum("Action", ["allowed", "blocked"])
Texts = list[str] | None
PAIRS, LATEST, URL_WIDTH = 12, 6, 90


def _option(metavar: str, text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, **more)


@command(app)
def search(
    call: Call,
    names: Names = None,
    domain: Annotated[Texts, _option("NAME", "The same as a DOMAIN argument.")] = None,
    host: Annotated[Texts, _option("NAME", "This host alone, not all of its domain.")] = None,
    server: Annotated[Texts, _option("IP", "A server address or network.", "--server", "--server-ip")] = None,
    indicators: Annotated[
        Path | None, _option("FILE", "Domains, hosts, URLs and addresses, as a list or feed.")
    ] = None,
    client: Annotated[Texts, _option("NAME", "A client's name, address or network.")] = None,
    user: Annotated[Texts, _option("NAME", "A user, with or without their domain.")] = None,
    url: Annotated[Texts, _option("PATTERN", "Any part of the URL; * stands for any text.")] = None,
    regex: Annotated[Texts, _option("PATTERN", "A regular expression to find in the URL.")] = None,
    action: Annotated[Action | None, typer.Option(case_sensitive=False, help="What the proxy did.")] = None,
    since: Annotated[
        datetime | None, _option("WHEN", "In UTC: 2026-03-01, 2026-03-01T14:30, 7d.", parser=moment)
    ] = None,
    until: Annotated[datetime | None, _option("WHEN", "Likewise. A date includes its day.", parser=end_moment)] = None,
    csv: lists.Csv = False,
) -> None:
    """Find stored connections: who reached this, when, and was it blocked?

    Options may be repeated. A connection must go to one of the domains, hosts, servers and indicators, and pass each
    other kind of option. --json and --csv stream every match.

    Example: domclust search evil.example --url "/gate.php?id=*" --since 7d
    """
    from domclust.bags.domains import is_address
    from domclust.steps import search as steps
    from domclust.steps.names import read_names, to_domain, to_name

    store = call.store()
    given = [*(names or ()), *(domain or ())]
    domains = [to_domain(text, call.out) for text in read_names(given)]
    if given and not domains:
        raise UsageError("stdin named no domain.")
    listed = steps.read_indicators(indicators, call.out) if indicators else steps.Query()
    query = steps.Query(
        domains=[*domains, *listed.domains],
        hosts=[*map(to_name, read_names(host or ())), *listed.hosts],
        servers=[*(server or ()), *filter(is_address, domains), *listed.servers],
        clients=client or (),
        users=user or (),
        urls=[*map(steps.pattern_to_regex, url or ()), *(regex or ())],
        action=action and action.value,
        since=since,
        until=until,
    )
    if not (csv or call.out.as_json):
        _summarise(call, query)
        return
    if csv:
        lists.write_csv(call, steps.NO_MATCH)
    for chunk in steps.search(store, query):
        if csv:
            lists.write_csv(call, chunk, header=False)
        else:
            call.out.json(chunk)


def _summarise(call: Call, query: "Query") -> None:
    from domclust.cli.output import display
    from domclust.steps.search import who_reached
    from domclust.store.parts import counts

    pairs, latest = who_reached(call.store(), query, LATEST)
    if pairs.is_empty():
        held = counts(call.store())
        span = f"traffic from {display(held['first'])} to {display(held['last'])}" if held["first"] else "no traffic"
        call.out.say(f"No connection matches. The store holds {span}.")
        return
    call.out.facts(
        {
            "connections": int(pairs["connections"].sum()),
            "blocked": int(pairs["blocked"].sum()) if pairs["blocked"].count() else "not logged",
            "clients": pairs["client"].n_unique(),
            "domains": pairs["domain"].n_unique(),
            "time (UTC)": f"{display(pairs['first'].min())} to {display(pairs['last'].max())}",
        }
    )
    call.out.say()
    columns = ("client", "address", "domain", "connections", "blocked", "first", "last")
    call.out.table(pairs, [name for name in columns if pairs[name].count()], PAIRS)
    call.out.say()
    call.out.say("The latest:")
    latest = latest.with_columns(latest["url"].str.replace(f"(?s)^(.{{{URL_WIDTH}}}).+", "${1}..."))
    call.out.table(latest, [name for name in ("time", "client", "action", "source", "url") if latest[name].count()])
    call.out.say("For every connection, add --json or --csv.")
