"""A Suricata dataset: of type `string`, in base64; or of type `ip`, in plain text, if only addresses are asked for."""

from base64 import b64encode
from collections.abc import Iterator, Sequence

from domclust.outputs.exports.block import Block, Header


def render(blocks: Sequence[Block], header: Header) -> Iterator[str]:
    return (block.name if header.addresses_only else b64encode(block.name.encode()).decode() for block in blocks)
