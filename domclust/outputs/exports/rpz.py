"""A DNS response policy zone that answers NXDOMAIN. Its names are relative, so it loads under any origin."""

import re
from collections.abc import Iterator, Sequence

from domclust.outputs.exports.block import Block, Header

LONGEST = 200  # a name has 253 characters at most, and the wildcard and the origin need room


def render(blocks: Sequence[Block], header: Header) -> Iterator[str]:
    yield from (f"; {header.title}", "$TTL 300")
    yield f"@ IN SOA localhost. hostmaster.localhost. {header.serial} 3600 600 604800 300"
    yield "@ IN NS localhost."
    for block in blocks:
        owners = {
            "domain": (block.name, f"*.{block.name}"),
            "host": (block.name,),
            "ipv4": (f"32.{_reversed(block.name)}.rpz-ip",),
            "ipv6": (f"128.{_reversed(block.name)}.rpz-ip",),
        }
        yield from (f"{owner} CNAME ." for owner in owners[block.kind])


def fits(name: str) -> bool:
    """Under rpz-nsdname and its like, a name from a forged Host header would become a rule about other sites."""
    return len(name) <= LONGEST and not name.rpartition(".")[2].startswith("rpz-")


def _reversed(address: str) -> str:
    return ".".join(reversed(re.findall(r"\w+", address.replace("::", ":zz:"))))
