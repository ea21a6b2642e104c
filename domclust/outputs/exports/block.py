"""What a block list is made of. It has no room for notes, clients or URLs, so none can leak."""

import uuid
from datetime import datetime
from typing import NamedTuple

from domclust.bags.domains import is_address


class Block(NamedTuple):
    name: str
    scope: str  # "domain" also blocks every name below; "host" does not
    source: str
    category: str | None
    first_judged: datetime
    judged_at: datetime
    expires: datetime | None

    @property
    def kind(self) -> str:
        """ipv4, ipv6, domain or host."""
        return ("ipv6" if ":" in self.name else "ipv4") if is_address(self.name) else self.scope


class Header(NamedTuple):
    title: str
    serial: int  # epoch seconds; for a zone, higher than ever before
    addresses_only: bool = False

    def stable_id(self, subject: str) -> str:
        """The same from day to day, and different under another title."""
        return str(uuid.uuid5(uuid.NAMESPACE_URL, f"domclust:{self.title}:{subject}"))
