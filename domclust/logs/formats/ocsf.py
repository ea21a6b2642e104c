"""The Open Cybersecurity Schema Framework's HTTP Activity class, 4002."""

import polars as pl

from domclust.logs.format import Format, Record
from domclust.logs.formats.zeek import flags

URL = "http_request.url"

FORMAT = Format(
    "ocsf",
    signs=("time class_uid", f"time {URL}.url_string", f"time {URL}.hostname"),
    requests=Record(
        {
            "time": "time",
            "client": ("src_endpoint.ip", "src_endpoint.hostname"),
            "client_port": "src_endpoint.port",
            "user": "actor.user.name",
            "device": "src_endpoint.hostname",
            "url": f"{URL}.url_string",
            "scheme": f"{URL}.scheme",
            "host": (f"{URL}.hostname", "dst_endpoint.hostname"),
            "path": f"{URL}.path",
            "query": f"{URL}.query_string",
            "duration": "duration",
            "protocol": ("connection_info.protocol_num", "connection_info.protocol_name"),
            "server_ip": "dst_endpoint.ip",
            "server_port": (f"{URL}.port", "dst_endpoint.port"),
            "bytes_up": ("traffic.bytes_out", "http_request.length"),
            "bytes_down": ("traffic.bytes_in", "http_response.length"),
            "packets_up": "traffic.packets_out",
            "packets_down": "traffic.packets_in",
            "method": "http_request.http_method",
            "status": "http_response.code",
            "content_type": "http_response.content_type",
            "user_agent": "http_request.user_agent",
            "referrer": "http_request.referrer",
            "action": ("action", "disposition"),
            "tls_fingerprint": "tls.ja3_hash.value",
            "tls_issuer": "tls.certificate.issuer",
            **flags("connection_info.flag_history"),
        },
        when=pl.col("class_uid").fill_null("4002") == "4002",
        units={"duration": 1e-3},
    ),
)
