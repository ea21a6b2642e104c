"""FortiGate's webfilter and traffic logs."""

import polars as pl

from domclust.logs.format import Format, Record, joined

SESSION = {
    "time": pl.coalesce("eventtime", pl.col("date") + " " + pl.col("time")),
    "zone": pl.col("tz"),
    "flow_id": joined("sessionid", "srcip", "srcport"),
    "protocol": pl.col("proto"),
    "bytes_up": pl.col("sentbyte"),
    "bytes_down": pl.col("rcvdbyte"),
}
FORMAT = Format(
    "fortigate",
    signs=("logid subtype",),
    requests=Record(
        SESSION
        | {
            "client": "srcip",
            "client_port": "srcport",
            "user": "user",
            "device": "srcname",
            "url": "url",
            "scheme": pl.col("service").str.extract("(?i)^https?$", 0),
            "host": "hostname",
            "server_ip": "dstip",
            "server_port": "dstport",
            "method": "httpmethod",
            "user_agent": "agent",
            "referrer": "referralurl",
            "action": "action",
        },
        when=pl.col("subtype").is_in(["webfilter", "http-transaction"]),
    ),
    flows=Record(
        SESSION | {"duration": "duration", "packets_up": "sentpkt", "packets_down": "rcvdpkt"},
        when=pl.col("type") == "traffic",
        timed_at_end=True,
    ),
    blanks=("N/A",),
)
