"""domclust's own column names."""

from domclust.logs.format import FIELDS, Format, Record

FORMAT = Format(
    "columns",
    signs=tuple(f"time {client} {place}" for client in ("client", "client_ip") for place in ("url", "host")),
    requests=Record({name: name for name in FIELDS} | {"referrer": ("referrer", "referer")}),
)
