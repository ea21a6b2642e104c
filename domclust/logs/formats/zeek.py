"""Zeek's http, ssl and conn logs, apart or in one stream."""

import re

import polars as pl

from domclust.logs.format import Format, Record, Source, has
from domclust.logs.values import by_value

ESCAPE = re.compile(rb"\\x([0-9a-fA-F]{2})|\\(\\)")
# Upper case is the client. A FIN with a RST is logged only as I.
FLAG_LETTERS = {"syn_up": "S", "synack_down": "h", "rst_up": "RI", "rst_down": "ri", "fin_up": "FI", "fin_down": "fi"}


def flags(history: str) -> dict[str, Source]:
    def count(letters: str) -> pl.Expr:
        return by_value(pl.col(history), lambda text: sum(map(text.count, letters)), pl.Int64)

    return {feature: count(letters) for feature, letters in FLAG_LETTERS.items()}


def _unescape(text: str) -> str | None:
    plain = ESCAPE.sub(lambda found: found[2] or bytes.fromhex(found[1].decode()), text.encode())
    return None if text == "(empty)" else plain.decode(errors="replace")


def _text(column: str) -> pl.Expr:
    text = pl.col(column)
    return by_value(text, _unescape, pl.String, where=text.str.contains("\\", literal=True) | (text == "(empty)"))


def _log(name: str, evidence: pl.Expr) -> pl.Expr:
    """JSON often does not say which log it is, and other logs share some of the keys."""
    return pl.col("_path").str.contains(f"^(?:open_)?{name}(?:_red|_long)?$").fill_null(evidence)


ENDS: dict[str, Source] = {
    "time": "ts",
    "flow_id": "uid",
    "client": "id.orig_h",
    "client_port": "id.orig_p",
    "server_ip": "id.resp_h",
    "server_port": "id.resp_p",
}
FORMAT = Format(
    "zeek",
    signs=("ts id.orig_h", "ts fuid", "_path"),
    on_wire=True,
    requests=Record(
        ENDS
        | {
            "url": _text("uri"),
            "host": _text("host"),
            "scheme": pl.lit("http"),
            "protocol": pl.lit(6),
            "method": "method",
            "status": "status_code",
            "bytes_up": "request_body_len",
            "bytes_down": "response_body_len",
            "content_type": by_value(pl.col("resp_mime_types"), lambda text: _unescape(text.split(",")[0]), pl.String),
            "user_agent": _text("user_agent"),
            "referrer": _text("referrer"),
        },
        when=_log("http", has("uri", "request_body_len") & ~has("call_id", "request_from", "subprotocol")),
    ),
    handshakes=Record(
        ENDS
        | {
            "host": _text("server_name"),
            "protocol": pl.lit(6),
            "tls_fingerprint": pl.coalesce(_text("ja4"), _text("ja3")),
            "tls_issuer": pl.coalesce(_text("issuer"), _text("issuer_subject")),
        },
        when=_log("ssl", has("established", "resumed", "server_name") & ~has("client_initial_dcid")),
    ),
    flows=Record(
        {
            "time": "ts",
            "flow_id": "uid",
            "duration": pl.col("duration").fill_null("0"),
            "protocol": ("ip_proto", "proto"),
            "bytes_up": "orig_bytes",
            "bytes_down": "resp_bytes",
            "packets_up": "orig_pkts",
            "packets_down": "resp_pkts",
            "inbound": pl.col("local_orig").is_in(["F", "false"]) & pl.col("local_resp").is_in(["T", "true"]),
            "web": pl.col("service").str.contains("http|ssl|quic|tls").fill_null(pl.col("proto") != "icmp"),
            **flags("history"),
        },
        when=_log("conn", has("conn_state", "history", "orig_bytes")),
    ),
)
