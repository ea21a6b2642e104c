"""A name as a person or a feed gives it: a domain, a host, a URL, or a defanged form of one."""

import re
from typing import NamedTuple

from domclust.bags.domains import domain_of, is_address, normalise_host

DEFANGED = re.compile(r"\s?[\[({](\.|dot|:|://|/)[\])}]\s?|\\(\.)", re.IGNORECASE)
URL = re.compile(r"(?P<scheme>(?:[a-z][a-z0-9+]*:)?//(?:[^/\\?#]*@)?)?(?P<host>[^/\\?#]*)(?P<path>[^#]*).*", re.I)
NETWORK = re.compile(r"[\d.]+/\d{1,2}|[\da-f]*:[\da-f:]+/\d{1,3}", re.I)


class Name(NamedTuple):
    name: str
    domain: str
    scope: str  # "domain": the name and all below it; "host": that name alone
    typed: str
    path: str  # with the query


def parse_name(typed: str) -> Name | None:
    """None if the text names no host. Only a bare domain, or `*.` and a domain, has the scope of a whole domain."""
    text = DEFANGED.sub(lambda found: (found[1] or found[2]).lower().replace("dot", "."), typed)
    text = text.strip().strip("\"'<>,;")
    parts = URL.fullmatch(text)
    if not parts or NETWORK.fullmatch(text):
        return None
    host = normalise_host(parts["host"].removeprefix("*").removeprefix("."))
    if host is None or (host.rpartition(".")[2].isdigit() and "." in host and not is_address(host)):
        return None
    domain = domain_of(host)
    is_url = parts["scheme"] or parts["host"] != text
    whole = is_address(host) or (host == domain and not is_url)
    return Name(host, domain, "domain" if whole else "host", typed.strip(), parts["path"])


def parents(name: str) -> list[str]:
    """The name and each name above it: the entries whose wildcard would cover it."""
    labels = [name] if is_address(name) else name.split(".")
    return [".".join(labels[start:]) for start in range(len(labels))]
