"""Palo Alto's URL and traffic logs, in PAN-OS's column order, counted from 1."""

import polars as pl

from domclust.logs.format import Format, Record, Source, joined

# Session ids are reused, so the serial number and both ends belong to the key.
SESSION: dict[str, Source] = {"flow_id": joined("23", "3", "8", "25", "9", "26"), "protocol": "30"}
UNDECRYPTED = pl.col("15").is_in(["ssl", "quic"]) & pl.col("32").str.contains("^[^/]*/?$")

FORMAT = Format(
    "paloalto",
    signs=("pan-os",),
    requests=Record(
        SESSION
        | {
            "time": "7",
            "client": "8",
            "client_port": "25",
            "user": "13",
            "url": "32",
            "scheme": pl.when(UNDECRYPTED)
            .then(pl.lit("ssl"))
            .otherwise(pl.col("26").replace_strict({"443": "https"}, default="http")),
            "server_ip": "9",
            "server_port": "26",
            "action": "31",
            "content_type": "42",
            "user_agent": "47",
            "referrer": "50",
            "method": pl.col("64").str.to_uppercase(),
        },
        when=(pl.col("4") == "THREAT") & (pl.col("5") == "url"),
    ),
    flows=Record(
        SESSION
        | {
            "time": "36",
            "duration": "37",
            "bytes_up": "33",
            "bytes_down": "34",
            "packets_up": "45",
            "packets_down": "46",
        },
        when=(pl.col("4") == "TRAFFIC") & (pl.col("5") != "start"),
    ),
    blanks=("unknown", "N/A"),
)
