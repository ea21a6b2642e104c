"""One MISP event, unpublished and for the own organisation only. Importing it again updates it."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from domclust.outputs.exports.block import Block, Header

TYPES = {"domain": "domain", "host": "hostname", "ipv4": "ip-dst", "ipv6": "ip-dst"}


def render(blocks: Sequence[Block], header: Header) -> Iterator[str]:
    attributes = [
        {
            "uuid": header.stable_id(f"misp:{block.name}"),
            "type": TYPES[block.kind],
            "category": "Network activity",
            "value": block.name,
            "to_ids": True,
            "comment": f"{block.category or 'malicious'} ({block.source})",
            "timestamp": str(int(block.judged_at.timestamp())),
        }
        for block in blocks
    ]
    event = {
        "uuid": header.stable_id("event"),
        "info": f"{header.title}: malicious domains",
        "date": f"{min((block.first_judged for block in blocks), default=datetime.now(UTC)):%Y-%m-%d}",
        "timestamp": str(header.serial),
        "published": False,
        "distribution": "0",
        "threat_level_id": "4",  # undefined
        "analysis": "1",  # ongoing
        "Attribute": attributes,
    }
    yield json.dumps({"Event": event})
