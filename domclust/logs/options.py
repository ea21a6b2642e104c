"""What a user can say about a log that the log does not say itself."""

from dataclasses import dataclass, field
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from domclust.errors import UsageError


@dataclass(frozen=True)
class ReadOptions:
    """`mapping` takes one of domclust's fields to `COLUMN` or `COLUMN:UNIT`."""

    format: str | None = None
    mapping: dict[str, str] = field(default_factory=dict)
    timezone: str | None = None
    swap_bytes: bool | None = None

    def __post_init__(self) -> None:
        try:
            if self.timezone:
                ZoneInfo(self.timezone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise UsageError(f"{self.timezone!r} is no time zone. Name one like UTC or Europe/Prague.") from None

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None and value != {}}
