"""The Elastic Common Schema."""

import polars as pl

from domclust.logs.format import Format, Record, has

PLACES = ("url.full", "url.original", "url.domain", "tls.client.server_name", "destination.domain")

FORMAT = Format(
    "ecs",
    signs=tuple(
        f"@timestamp {client} {place}" for client in ("source.ip", "client.ip", "source.address") for place in PLACES
    ),
    requests=Record(
        {
            "time": "@timestamp",
            "client": ("source.ip", "client.ip", "source.address"),
            "client_port": ("source.port", "client.port"),
            "user": ("user.name", "source.user.name", "client.user.name"),
            "url": ("url.full", "url.original"),
            "scheme": pl.coalesce(
                "url.scheme", pl.when(has("tls.client.server_name") & ~has(*PLACES[:2], "url.path")).then(pl.lit("ssl"))
            ),
            "host": PLACES[2:],
            "path": "url.path",
            "query": "url.query",
            "duration": "event.duration",
            "protocol": ("network.iana_number", "network.transport"),
            "server_ip": ("destination.ip", "server.ip"),
            "server_port": ("url.port", "destination.port", "server.port"),
            "bytes_up": ("source.bytes", "client.bytes", "http.request.bytes", "http.request.body.bytes"),
            "bytes_down": ("destination.bytes", "server.bytes", "http.response.bytes", "http.response.body.bytes"),
            "packets_up": ("source.packets", "client.packets"),
            "packets_down": ("destination.packets", "server.packets"),
            "method": "http.request.method",
            "status": "http.response.status_code",
            "content_type": "http.response.mime_type",
            "user_agent": "user_agent.original",
            "referrer": "http.request.referrer",
            "action": "event.action",
            "tls_fingerprint": "tls.client.ja3",
            "tls_issuer": "tls.server.issuer",
        },
        when=has(*PLACES, "url.path", "http.request.method"),
        units={"duration": 1e-9},
    ),
)
