"""A STIX 2.1 bundle of indicators."""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime

from domclust.outputs.exports.block import Block, Header

OBJECTS = {"domain": "domain-name", "host": "domain-name", "ipv4": "ipv4-addr", "ipv6": "ipv6-addr"}


def render(blocks: Sequence[Block], header: Header) -> Iterator[str]:
    bundle = {"type": "bundle", "id": f"bundle--{header.stable_id('bundle')}"}
    objects = [_indicator(block, header) for block in blocks]
    yield json.dumps(bundle | ({"objects": objects} if objects else {}))  # STIX forbids empty lists


def _indicator(block: Block, header: Header) -> dict[str, object]:
    indicator = {
        "type": "indicator",
        "spec_version": "2.1",
        "id": f"indicator--{header.stable_id(f'stix:{block.name}')}",
        "created": _stamp(block.first_judged),
        "modified": _stamp(block.judged_at),
        "name": block.name,
        "description": f"{header.title}: malicious ({block.source})",
        "indicator_types": ["malicious-activity"],
        "labels": block.category and [block.category],
        "pattern": f"[{OBJECTS[block.kind]}:value = '{block.name}']",
        "pattern_type": "stix",
        "valid_from": _stamp(block.first_judged),
        "valid_until": block.expires and _stamp(block.expires),
    }
    return {key: value for key, value in indicator.items() if value}


def _stamp(time: datetime) -> str:
    return f"{time:%Y-%m-%dT%H:%M:%S}.000Z"
