"""`show` and `similar`."""

from typing import Annotated, Any

import typer

from domclust.cli.call import Call, command
from domclust.cli.output import Output, display
from domclust.errors import UsageError

app = typer.Typer()

Client = Annotated[str | None, typer.Option(metavar="NAME", help="A client, in place of a domain.")]
WIDTH = 110


@command(app)
def show(
    call: Call,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[DOMAIN]...", help="Domains, hosts or URLs; - reads stdin.")
    ] = None,
    cluster: Annotated[int | None, typer.Option(metavar="ID", help="A cluster, in place of a domain.")] = None,
    client: Client = None,
) -> None:
    """Show everything about a domain, a cluster or a client.

    Example: domclust show hxxp://evil[.]example/gate.php
    """
    if bool(names) + (cluster is not None) + (client is not None) != 1:
        raise UsageError("Name a domain, or give one of --cluster ID and --client NAME.")
    from domclust.steps import show as steps
    from domclust.steps.names import read_names, to_domain

    store, out = call.store(), call.out
    if cluster is not None:
        _cluster(out, steps.show_cluster(store, cluster, out))
    elif client is not None:
        _client(out, steps.show_client(store, client, out))
    for name in read_names(names or []):
        _domain(out, steps.show_domain(store, to_domain(name, out), out))


@command(app)
def similar(
    call: Call,
    name: Annotated[
        str | None, typer.Argument(metavar="[DOMAIN]", help="A domain, host or URL; - reads stdin.")
    ] = None,
    client: Client = None,
    count: Annotated[int, typer.Option("--count", "-n", min=1, metavar="N", help="How many.")] = 10,
) -> None:
    """List the nearest domains, or clients, and what they share.

    The number after a shared trait is how far the similarity falls without it.

    Example: domclust similar evil.example -n 20
    """
    if (name is None) == (client is None):
        raise UsageError("Name a domain, or give --client NAME.")
    store, out = call.store(), call.out
    if client is not None:
        from domclust.steps.clients import similar_clients

        out.json(found := similar_clients(store, client, count, out))
        rows = [row | {"both reach the likes of": [kind["domain"] for kind in row["shared"]]} for row in found]
        out.table(rows, ("client", "similarity", "both reach the likes of"), limit=None)
        out.say("Next: domclust show --client NAME" if found else "There is no other client.")
        return
    from domclust.steps.names import read_names, to_domain
    from domclust.steps.similar import similar

    for text in read_names([name or ""]):
        domain = to_domain(text, out)
        found = similar(store, domain, count, out)
        out.json(row | {"like": domain} for row in found)
        out.table(
            [row | {"shared": _shared(row["shared"])} for row in found],
            ("domain", "similarity", "verdict", "shared"),
            limit=None,
        )
        out.say("Next: domclust show DOMAIN" if found else "There is no other domain.")


def _shared(traits: list[dict[str, Any]] | None) -> str:
    return "; ".join(f"{trait['trait']} {_cut(trait['value'], 40)} (-{trait['fall']:.2f})" for trait in traits or [])


def _cut(text: str, width: int = WIDTH) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def _urls(out: Output, urls: list[str]) -> None:
    out.say()
    out.table([{"sample URLs": _cut(url)} for url in urls[:5]], ("sample URLs",))


def _domain(out: Output, facts: dict[str, Any]) -> None:
    out.json([facts])
    verdict = " / ".join(filter(None, (facts["verdict"], facts["category"]))) or "unknown"
    grounds = (
        f"propagated, confidence {facts['confidence']}"
        if facts["source"] == "propagated"
        else facts["source"] or facts.get("reason")
    )
    busiest = [f"{row['client']} ({row['connections']})" for row in facts["top_clients"][:4]]
    out.facts(
        {
            "domain": facts["domain"],
            "verdict": verdict + (f" ({grounds})" if grounds else ""),
            "warning": "its nearest judged domains have the other verdict" if facts.get("contradicted") else None,
            "cluster": facts["cluster"] and f"{facts['cluster']} ({facts['size']} domains)",
            "connections": display(facts["connections"])
            + (f", {facts['blocked']} blocked" if facts["blocked"] else ""),
            "seen": facts["first_seen"] and f"{display(facts['first_seen'])} to {display(facts['last_seen'])} UTC",
            "clients": f"{facts['clients']}: {display(busiest)}{', ...' * (facts['clients'] > 4)}" if busiest else None,
            "hosts": _cut(display(facts["hosts"])),
            "totals": display({name: facts["totals"][name] for name in ("bytes_up", "bytes_down", "duration")}),
            "scores": display(
                {name: facts.get(name) for name in ("suspicion", "rarity", "novelty", "beacon", "anomaly")}
            ),
        }
    )
    _urls(out, facts["urls"])
    if evidence := facts.get("evidence"):
        out.say()
        rows = [row | {"judged neighbour": row["domain"], "shared": _shared(row["shared"])} for row in evidence]
        out.table(rows, ("judged neighbour", "similarity", "shared"))
    if facts["recorded"]:
        out.say()
        out.table(
            facts["recorded"], ("name", "verdict", "category", "source", "judged_by", "judged_at", "note"), limit=5
        )
    out.say()
    out.say(f"Next: domclust similar {facts['domain']}, or domclust label set VERDICT {facts['domain']}")


def _cluster(out: Output, facts: dict[str, Any]) -> None:
    out.json([facts])
    outside = "" if facts["match_outside"] is None else f", {facts['match_outside']:.1%} of other domains"
    events = [
        f"{e['cluster']} {e['event']}"
        + (f" {'into' if e['event'] == 'merged' else 'from'} {e['other']}" if e["other"] else "")
        for e in facts["history"]
    ]
    out.facts(
        {
            name: facts[name]
            for name in ("cluster", "size", "clients", "connections", "first_seen", "last_seen", "verdicts")
        }
        | {
            "shared": facts["summary"],
            "pattern": f"{facts['pattern']}  (matches {facts['match_inside']:.0%} of members{outside})",
            "history": events[-5:],
        }
    )
    _urls(out, facts["urls"])
    out.say()
    out.table(facts["members"], ("domain", "verdict", "category", "source", "connections", "clients"), limit=15)
    out.say(f"Next: domclust label set VERDICT --cluster {facts['cluster']}, or domclust search --regex PATTERN")


def _client(out: Output, facts: dict[str, Any]) -> None:
    out.json([facts])
    out.facts({name: facts[name] for name in ("client", "connections", "first_seen", "last_seen", "verdicts")})
    out.say()
    out.table(facts["domains"], ("domain", "verdict", "category", "suspicion", "connections", "last_seen"), limit=20)
    out.say("Next: domclust show DOMAIN, or domclust similar --client NAME")
