"""domclust's own column names."""

from domclust.logs.format import FIELDS, Format, Record

FORMAT = Format(
    "columns",
    signs=("time client url", "time client host"),
    requests=Record({name: name for name in FIELDS} | {"referrer": ("referrer", "referer")}),
)
