"""Squid's native, common and combined logs, and the Cisco WSA access log that extends the first."""

import polars as pl

from domclust.logs.format import Format, Record

FORMAT = Format(
    "squid",
    signs=("ended remotehost url",),
    requests=Record(
        {
            "time": "ended",
            "client": "remotehost",
            "user": pl.col("user").str.strip_chars('"'),
            "url": "url",
            "duration": "elapsed",
            "protocol": pl.lit(6),
            "bytes_down": "bytes",
            "method": "method",
            "status": "status",
            "content_type": "type",
            "user_agent": "agent",
            "referrer": "referrer",
            "action": "code",
            # Any other peer is a parent proxy.
            "server_ip": pl.when(pl.col("hierarchy").str.contains("DIRECT|ORIGINAL_DST|PINNED")).then("peer"),
        },
        when=~pl.col("url").str.starts_with("error:"),  # as from each health check that sends nothing
        units={"duration": 1e-3},
        timed_at_end=True,
    ),
)
