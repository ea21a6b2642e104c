"""The W3C extended names, as ProxySG, Cisco WSA and ISA/TMG write them, under a header or as key=value."""

import polars as pl

from domclust.logs.format import Format, Record, number

# The W3C draft has seconds with a fraction, and the proxies have whole milliseconds.
TAKEN = number("time-taken") / pl.when(pl.col("time-taken").str.contains(".", literal=True)).then(1).otherwise(1e3)

FORMAT = Format(
    "w3c",
    signs=tuple(f"c-ip {place}" for place in ("cs-host", "cs-url", "cs-uri", "c-url", "r-host")),
    requests=Record(
        {
            "time": pl.coalesce("timestamp", pl.col("date") + " " + pl.col("time"), "gmttime", "localtime", "stamp"),
            "client": "c-ip",
            "client_port": "c-port",
            "user": "cs-username",
            "url": pl.coalesce("cs-url", pl.when(pl.col("cs-uri-path").is_null()).then(pl.coalesce("cs-uri", "c-url"))),
            "scheme": "cs-uri-scheme",
            "host": ("cs-host", "r-host"),
            "path": ("cs-uri-path", "cs-uri-stem"),
            "query": "cs-uri-query",
            "duration": pl.coalesce(TAKEN, number("x-elapsed-time") / 1e3, number("duration")),
            "protocol": pl.lit(6),
            "server_port": ("cs-uri-port", "r-port"),
            "server_ip": pl.coalesce("r-ip", pl.when(pl.col("s-hierarchy") == "DIRECT").then("s-ip")),
            "bytes_up": "cs-bytes",
            "bytes_down": "sc-bytes",
            "method": ("cs-method", "s-operation"),
            "status": ("sc-status", "sc-http-status"),
            "content_type": ("rs(Content-Type)", "cs-mime-type"),
            "user_agent": ("cs(User-Agent)", "c-agent"),
            "referrer": ("cs(Referer)", "cs-referred"),
            "action": pl.concat_str(
                "sc-filter-result", "s-action", "sc-result-code", "action", ignore_nulls=True
            ).replace("", None),
            "tls_issuer": "x-rs-certificate-issuer",
        }
    ),
    blanks=("anonymous",),
)
