"""A file for Zeek's intelligence framework."""

from collections.abc import Iterator, Sequence

from domclust.outputs.exports.block import Block, Header


def render(blocks: Sequence[Block], header: Header) -> Iterator[str]:
    yield "#fields\tindicator\tindicator_type\tmeta.source\tmeta.desc"
    for block in blocks:
        kind = "Intel::ADDR" if block.kind in ("ipv4", "ipv6") else "Intel::DOMAIN"
        yield f"{block.name}\t{kind}\t{header.title}\tmalicious ({block.source})"
