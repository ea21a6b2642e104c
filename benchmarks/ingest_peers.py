"""What a competent user would write in place of `domclust ingest`: Zeek's http and conn logs to nested Parquet.

Both peers join the logs, share a connection's counters among its requests, count flags, mask credentials, and look up
each distinct host in the suffix list. Neither hashes its input, or writes totals and samples.

Example: python -m benchmarks.ingest_peers duckdb LOGS OUTPUT
"""

import sys
from pathlib import Path

FLAGS = {"syn_up": "S", "synack_down": "h", "rst_up": "R", "rst_down": "r", "fin_up": "F", "fin_down": "f"}
SHARED = {"bytes_up": "orig_bytes", "bytes_down": "resp_bytes", "packets_up": "orig_pkts", "packets_down": "resp_pkts"}
SECRET = "(?i)((?:password|token|key|session)=)[^&]+"


def domains_of(hosts: list[str]) -> list[str]:
    from tldextract import TLDExtract

    extract = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
    return [extract(host).top_domain_under_public_suffix or ".".join(host.split(".")[-2:]) for host in hosts]


def with_duckdb(logs: Path, output: Path) -> None:
    import duckdb
    import pyarrow as pa

    def read(name: str) -> str:
        with next(logs.glob(f"{name}*.log")).open() as file:
            fields, kinds = [next(file).split()[1:] for _ in range(8)][6:]
        types = {"time": "DOUBLE", "interval": "DOUBLE", "count": "BIGINT", "port": "BIGINT"}
        columns = {field: types.get(kind, "VARCHAR") for field, kind in zip(fields, kinds, strict=True)}
        options = "delim='\t', skip=8, header=false, quote='', nullstr='-', auto_detect=false"
        return f"read_csv('{logs}/{name}*.log', columns={columns}, {options})"

    db = duckdb.connect(config={"preserve_insertion_order": False})
    db.sql(f"""CREATE TABLE http AS SELECT make_timestamp((ts * 1e6)::BIGINT) AS time, uid, "id.orig_h" AS client,
        "id.orig_p" AS client_port, "id.resp_h" AS server_ip, "id.resp_p" AS server_port, trans_depth, method,
        lower(host) AS host, regexp_replace(uri, '{SECRET}', '\\1x', 'g') AS uri, user_agent, status_code,
        regexp_replace(referrer, '{SECRET}', '\\1x', 'g') AS referrer, resp_mime_types FROM {read("http")}""")
    hosts = [host for (host,) in db.sql("SELECT DISTINCT host FROM http").fetchall()]
    db.register("domains", pa.table({"host": hosts, "domain": domains_of(hosts)}))
    shares = ", ".join(f"{name} := {column} // requests" for name, column in SHARED.items())
    flags = ", ".join(
        f"{name} := (trans_depth = 1)::INT * (strlen(history) - strlen(replace(history, '{letter}', '')))"
        for name, letter in FLAGS.items()
    )
    db.sql(f"""COPY (
        SELECT time::DATE AS day, domain, client, list(struct_pack(
            time, flow_id := uid, host := string_split(host, '.'),
            path := string_split(split_part(uri, '?', 1)[2:], '/'),
            query := string_split(nullif(split_part(uri, '?', 2), ''), '&'),
            duration := duration / requests, client_port, protocol := if(proto = 'tcp', 6, 17), server_port,
            {shares}, tcp_connections := (trans_depth = 1)::INT, {flags},
            method, status := status_code, content_type := resp_mime_types, user_agent, referrer, server_ip
        )) AS connections
        FROM http JOIN domains USING (host) LEFT JOIN (
            SELECT * FROM {read("conn")} JOIN (SELECT uid, count(*) AS requests FROM http GROUP BY uid) USING (uid)
        ) USING (uid)
        GROUP BY ALL ORDER BY day, domain, client
    ) TO '{output}' (FORMAT parquet, PARTITION_BY day, COMPRESSION zstd, COMPRESSION_LEVEL 1)""")


def with_zat(logs: Path, output: Path) -> None:
    import numpy as np
    import pandas as pd
    import pyarrow as pa
    import pyarrow.parquet as pq
    from zat.log_to_dataframe import LogToDataFrame

    def read(name: str, columns: list[str]) -> pd.DataFrame:
        paths = sorted(logs.glob(f"{name}*.log"))
        return pd.concat(LogToDataFrame().create_dataframe(str(path), ts_index=False)[columns] for path in paths)

    context = [
        "id.orig_p",
        "id.resp_h",
        "id.resp_p",
        "method",
        "status_code",
        "resp_mime_types",
        "user_agent",
        "referrer",
    ]
    http = read("http", ["ts", "uid", "id.orig_h", "trans_depth", "host", "uri", *context])
    conn = read("conn", ["uid", "proto", "duration", "history", *SHARED.values()])
    conn = conn.assign(**{name: conn["history"].str.count(letter) for name, letter in FLAGS.items()})
    rows = http.merge(conn.drop(columns="history"), on="uid", how="left")
    requests = rows.groupby("uid", observed=True)["uid"].transform("size")
    for column in ("duration", *SHARED.values()):
        rows[column] = rows[column] // requests
    rows[list(FLAGS)] = rows[list(FLAGS)].mul(rows["trans_depth"] == 1, axis=0)
    hosts = rows["host"].unique().tolist()
    rows["domain"] = rows["host"].map(dict(zip(hosts, domains_of(hosts), strict=True))).astype(str)
    rows["referrer"] = rows["referrer"].str.replace(SECRET, r"\1x", regex=True)
    url = rows.pop("uri").str.replace(SECRET, r"\1x", regex=True).str.partition("?")
    rows = rows.assign(
        host=rows["host"].str.split("."), path=url[0].str[1:].str.split("/"), query=url[2].str.split("&")
    )
    for day, part in rows.sort_values(["domain", "id.orig_h", "ts"]).groupby(rows["ts"].dt.floor("D")):
        starts = np.flatnonzero(~part.duplicated(["domain", "id.orig_h"]))
        table = pa.Table.from_pandas(part, preserve_index=False).combine_chunks()
        fields = table.drop_columns(["domain", "id.orig_h"]).to_struct_array().combine_chunks()
        bags = pa.ListArray.from_arrays(np.append(starts, len(part)).astype(np.int32), fields)
        (folder := output / f"day={day.date()}").mkdir(parents=True)
        table = table.select(["domain", "id.orig_h"]).take(starts).append_column("connections", bags)
        pq.write_table(table, folder / "part.parquet", compression="zstd")


if __name__ == "__main__":
    {"duckdb": with_duckdb, "zat": with_zat}[sys.argv[1]](Path(sys.argv[2]), Path(sys.argv[3]))
