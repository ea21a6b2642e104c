"""Zscaler's NSS web feed, as key=value pairs, JSON or a table with a header."""

import polars as pl

from domclust.logs.format import Format, Record

FORMAT = Format(
    "zscaler",
    signs=tuple(f"{client} {size}" for client in ("cip", "ClientIP") for size in ("reqsize", "requestsize", "eurl")),
    requests=Record(
        {
            "time": ("epochtime", "datetime", "time", "stamp"),
            "zone": "tz",
            "client": ("ClientIP", "cip", "cintip"),
            "client_port": "clt_sport",
            # For traffic without a login, the feed has the location's name here.
            "user": pl.when(pl.coalesce("user", "login").str.contains("@")).then(pl.coalesce("user", "login")),
            "device": ("devicehostname", "devicename"),
            "url": ("url", "eurl"),
            "scheme": pl.coalesce("protocol", "proto").str.replace("(?i)_proxy$", ""),
            "host": ("hostname", "ehost", "host"),
            "duration": ("clienttranstime", "ctime"),
            "protocol": pl.lit(6),
            "bytes_up": ("requestsize", "reqsize"),
            "bytes_down": ("responsesize", "respsize"),
            "method": ("requestmethod", "reqmethod"),
            "status": ("status", "respcode"),
            "content_type": "contenttype",
            "user_agent": ("useragent", "ua", "eua"),
            "referrer": ("refererURL", "referer", "ereferer"),
            "server_ip": ("serverip", "sip"),
            "action": "action",
        },
        units={"duration": 1e-3},
    ),
    blanks=("None", "NA"),
)
