"""Splunk's Common Information Model for the web, with or without the data model's `Web.` before each name."""

import polars as pl

from domclust.logs.format import Format, Record


def _web(*names: str) -> pl.Expr:
    """A cell with several values has one a line."""
    return pl.coalesce(*names, *(f"Web.{name}" for name in names)).str.extract(r"^[^\n]*", 0)


FORMAT = Format(
    "cim",
    signs=tuple(f"_time {web}src {web}{place}" for web in ("", "Web.") for place in ("url", "url_domain", "dest")),
    requests=Record(
        {
            "time": "_time",
            "client": _web("src"),
            "client_port": _web("src_port"),
            "user": _web("user"),
            "url": _web("url"),
            "host": _web("url_domain", "site", "dest"),
            "path": _web("uri_path"),
            "query": _web("uri_query"),
            "duration": _web("duration"),
            "server_ip": _web("dest_ip", "dest"),
            "server_port": _web("dest_port"),
            "bytes_up": _web("bytes_out"),
            "bytes_down": _web("bytes_in"),
            "method": _web("http_method"),
            "status": _web("status"),
            "content_type": _web("http_content_type"),
            "user_agent": _web("http_user_agent"),
            "referrer": _web("http_referrer"),
            "action": _web("action"),
        },
        units={"duration": 1e-3},
    ),
    blanks=("unknown",),
    assumes="CIM leaves the direction open, and bytes_out was taken as bytes up",
)
