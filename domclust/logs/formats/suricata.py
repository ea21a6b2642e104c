"""Suricata's EVE log: its http, tls, quic and flow events."""

import polars as pl

from domclust.logs.format import Format, Record, joined

FIN, SYN, RST = 1, 2, 4
EVENT = pl.col("event_type")


def _seen(side: str, flag: int) -> pl.Expr:
    """EVE has only the OR of each side's flags."""
    return (pl.col(f"tcp.tcp_flags_{side}").str.to_integer(base=16, strict=False) & flag) // flag


FLOW = {"flow_id": joined("flow_id", "src_port", "dest_port"), "protocol": pl.col("proto")}
ENDS = FLOW | {
    "time": "timestamp",
    "client": "src_ip",
    "client_port": "src_port",
    "server_ip": "dest_ip",
    "server_port": "dest_port",
}
FORMAT = Format(
    "suricata",
    signs=("timestamp event_type flow_id", "timestamp event_type dest_ip", "timestamp event_type stats.uptime"),
    on_wire=True,
    requests=Record(
        ENDS
        | {
            "url": "http.url",
            "scheme": pl.lit("http"),
            "host": "http.hostname",
            "bytes_down": "http.length",
            "method": "http.http_method",
            "status": "http.status",
            "content_type": "http.http_content_type",
            "user_agent": "http.http_user_agent",
            "referrer": "http.http_refer",
        },
        when=EVENT == "http",
    ),
    handshakes=Record(
        ENDS
        | {
            "host": ("tls.sni", "quic.sni"),
            "tls_fingerprint": ("tls.ja4", "tls.ja3.hash", "quic.ja4", "quic.ja3.hash"),
            "tls_issuer": "tls.issuerdn",
        },
        when=(EVENT == "tls") | ((EVENT == "quic") & pl.col("quic.sni").is_not_null()),
    ),
    flows=Record(
        FLOW
        | {
            "time": ("flow.start", "timestamp"),
            "end": "flow.end",
            "bytes_up": "flow.bytes_toserver",
            "bytes_down": "flow.bytes_toclient",
            "packets_up": "flow.pkts_toserver",
            "packets_down": "flow.pkts_toclient",
            "syn_up": _seen("ts", SYN),
            "synack_down": _seen("tc", SYN),
            "rst_up": _seen("ts", RST),
            "rst_down": _seen("tc", RST),
            "fin_up": _seen("ts", FIN),
            "fin_down": _seen("tc", FIN),
            "web": (pl.col("proto") == "TCP") | pl.col("app_proto").eq_missing("quic"),
        },
        when=EVENT == "flow",
    ),
)
