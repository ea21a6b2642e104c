"""The Common Event Format."""

import polars as pl

from domclust.logs.format import Format, Record, has

# The specification has `in` as what the client sent. These two makers mean what it received.
REVERSED = pl.col("cef_vendor").str.contains("(?i)zscaler|forti").fill_null(False)

FORMAT = Format(
    "cef",
    signs=("cef_vendor",),
    requests=Record(
        {
            "time": ("start", "rt", "end", "stamp"),
            "end": pl.when(has("start")).then("end"),
            "zone": "dtz",
            "client": ("src", "shost"),
            "client_port": "spt",
            "user": "suser",
            "device": "shost",
            "url": "request",
            "scheme": pl.col("app").str.extract("(?i)^(https?|ssl)$"),
            "host": "dhost",
            "protocol": "proto",
            "server_ip": "dst",
            "server_port": "dpt",
            "bytes_up": pl.when(REVERSED).then("out").otherwise("in"),
            "bytes_down": pl.when(REVERSED).then("in").otherwise("out"),
            "method": "requestMethod",
            "status": pl.col("outcome").str.extract(r"^\d{3}$", 0),
            "user_agent": "requestClientApplication",
            "referrer": pl.col("requestContext").str.extract(r"^https?://.*", 0),
            "action": "act",
        },
        when=has("request", "dhost"),
    ),
    blanks=("None", "NA", "N/A"),
    assumes="`in` was taken as bytes up, as CEF specifies, but as bytes down from Zscaler and Fortinet",
)
