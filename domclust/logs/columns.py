"""domclust's own columns. Up is from client to server."""

FLAG_FEATURES = ("syn_up", "synack_down", "rst_up", "rst_down", "fin_up", "fin_down")
FLOW_FEATURES = (
    "duration",
    "client_port",
    "protocol",
    "server_port",
    "bytes_up",
    "bytes_down",
    "packets_up",
    "packets_down",
    "tcp_connections",
    *FLAG_FEATURES,
)
CONTEXT = (
    "method",
    "status",
    "content_type",
    "user_agent",
    "referrer",
    "server_ip",
    "user",
    "device",
    "action",
    "tls_fingerprint",
    "tls_issuer",
)
# A flat connection, as the steps read it from the store. `time` is in UTC, and `duration` in seconds.
COLUMNS = (
    *("time", "client", "client_ip", "domain", "host", "scheme", "path", "query"),
    *FLOW_FEATURES,
    *CONTEXT,
    "source",
)
NUMBERS = (*FLOW_FEATURES, "status")  # all whole but the duration; the other columns hold text
