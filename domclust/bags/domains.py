"""From a host as logged or typed to its domain, by the Public Suffix List with its private section, offline."""

import ipaddress
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

INTERNAL_SUFFIXES = (".local", ".lan", ".corp", ".internal", ".home.arpa", ".localhost")
# Not `is_private`, which also covers the ranges kept for documentation.
PRIVATE_NETWORKS = tuple(
    ipaddress.ip_network(text)
    for text in (
        *("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16"),
        *("fc00::/7", "fe80::/10", "::1/128"),
    )
)
NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}")
PORT = re.compile(r"\[(.*)\](?::\d*)?|([^:]*):\d*")


def normalise_host(text: str) -> str | None:
    """Lower case and punycode, or the canonical address, without port or final dot. None if it is no host."""
    host = text.strip().lower()
    if ":" in host and (parts := PORT.fullmatch(host)):
        host = parts[1] or parts[2] or ""
    host = host.removesuffix(".")
    if address := _address(host):
        return str(getattr(address, "ipv4_mapped", None) or address)
    if not host.isascii():
        host = _punycode(host)
    return host if len(host) <= 253 and NAME.fullmatch(host) and host.strip("-_.") else None


def domain_of(host: str) -> str:
    """The registrable domain of a normalised host. An address, an internal name or a suffix is its own domain."""
    if is_address(host) or host.endswith(INTERNAL_SUFFIXES):
        return host
    return ".".join(host.split(".")[-suffix_of(host).count(".") - 2 :])


def suffix_of(domain: str) -> str:
    """The public suffix, which is the last label where the list has no rule. An address has none."""
    return "" if is_address(domain) else _listed_suffix(domain) or domain.rpartition(".")[2]


def is_address(name: str) -> bool:
    return _address(name) is not None


def is_internal(name: str) -> bool:
    """A single label, a private address, or a name under a suffix that only local networks use."""
    if address := _address(name):
        return any(address in network for network in PRIVATE_NETWORKS)
    return "." not in name or name.endswith(INTERNAL_SUFFIXES)


def is_public_suffix(name: str) -> bool:
    """Whether the list names it, as with com, co.uk or duckdns.org."""
    return bool(name) and _listed_suffix(name) == name


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    if not (name[-1:].isdigit() or ":" in name) or "%" in name:
        return None
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _punycode(host: str) -> str:
    import idna

    try:
        labels = idna.uts46_remap(host, std3_rules=False).split(".")
    except idna.IDNAError:
        return host
    return ".".join(label if label.isascii() else f"xn--{label.encode('punycode').decode()}" for label in labels)


def _listed_suffix(name: str) -> str:
    """By the longest rule that matches."""
    rules, labels = suffix_rules(), name.split(".")
    spelt = [_unicode(label) for label in labels] if "xn--" in name else labels
    for start in range(len(labels)):
        tail = ".".join(spelt[start:])
        if f"!{tail}" in rules:
            return ".".join(labels[start + 1 :])
        if tail in rules or f"*.{tail.partition('.')[2]}" in rules:
            return ".".join(labels[start:])
    return ""


def _unicode(label: str) -> str:
    try:
        return label[4:].encode().decode("punycode") if label.startswith("xn--") else label
    except UnicodeError:
        return label


@cache
def suffix_rules() -> frozenset[str]:
    """The list that tldextract ships. Importing that package would take as long as a whole `label set`."""
    package = Path(find_spec("tldextract").origin).parent  # type: ignore[union-attr, arg-type]
    return frozenset(re.findall(r"(?m)^[^/\s]\S*", (package / ".tld_set_snapshot").read_text(encoding="utf-8")))
