"""A name or an address a line."""

from collections.abc import Iterator, Sequence

from domclust.outputs.exports.block import Block, Header


def render(blocks: Sequence[Block], header: Header) -> Iterator[str]:
    return (block.name for block in blocks)
