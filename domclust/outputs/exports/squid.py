"""A file for Squid's `dstdomain` ACL, where a leading dot takes in the subdomains and overlaps are refused."""

from collections.abc import Iterator, Sequence

from domclust.bags.names import parents
from domclust.outputs.exports.block import Block, Header


def render(blocks: Sequence[Block], header: Header) -> Iterator[str]:
    whole = {block.name for block in blocks if block.kind == "domain"}
    for block in blocks:
        if whole.isdisjoint(parents(block.name)[1:]):
            yield {"domain": f".{block.name}", "ipv6": f"[{block.name}]"}.get(block.kind, block.name)


def fits(name: str) -> bool:
    """Squid would read it as an option of the ACL."""
    return not name.startswith("-")
