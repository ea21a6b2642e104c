"""The generator's requests as other products would log them."""

import re
from pathlib import Path

import polars as pl

from benchmarks.generate import Traffic, chunks

# The line for a request. <name> is a column of `_requests`.
REQUESTS = {
    "columns": "<epoch>,<client>,http://<host><uri>,<method>,<status>,0.25,<up>,<down>,<type>,<agent>,<server>",
    "squid": (
        "<epoch>    250 <client> TCP_MISS/<status> <down> <method> http://<host><uri> - HIER_DIRECT/<server> <type>"
    ),
    "squid combined": (
        '<client> - - [<apache> +0000] "<method> http://<host><uri> HTTP/1.1" <status> <down> "<referrer>" "<agent>" '
        "TCP_MISS:HIER_DIRECT"
    ),
    "w3c": (
        '<date> <clock> 250 <client> - - OBSERVED "Technology/Internet" <referrer> <status> TCP_NC_MISS <method> '
        '<type> http <host> 80 <path> <query> "<agent>" 10.255.0.1 <down> <up>'
    ),
    "zscaler": (
        "<date> <clock>\treason=Allowed\tevent_id=<session>\tprotocol=HTTP\taction=Allowed\tresponsesize=<down>\t"
        "requestsize=<up>\turlcategory=Internet Services\tserverip=<server>\tclienttranstime=250\t"
        "requestmethod=<method>\trefererURL=<referrer>\tuseragent=<agent>\tproduct=NSS\tlocation=Office\t"
        "ClientIP=<client>\tstatus=<status>\tuser=Office\turl=<host><uri>\tvendor=Zscaler\thostname=<host>\t"
        "threatcategory=None\tthreatname=None\tfiletype=None\tappname=General Browsing\tpagerisk=0\tcontenttype=<type>"
    ),
    "cef": (
        "CEF:0|Example|Gateway|1.0|100|Web request|3|rt=<millis> src=<client> spt=<port> dst=<server> dpt=80 proto=TCP "
        "dhost=<host> request=http://<host><escaped> requestMethod=<method> requestClientApplication=<agent> "
        "in=<up> out=<down> act=allowed outcome=<status> cat=Internet Services"
    ),
    "fortigate": (
        'date=<date> time=<clock> devname="fw" eventtime=<millis>000000 tz="+0000" logid="0317013312" type="utm" '
        'subtype="webfilter" level="notice" vd="root" sessionid=<session> srcip=<client> srcport=<port> '
        'srcintf="lan" dstip=<server> dstport=80 dstintf="wan" proto=6 service="HTTP" hostname="<host>" '
        'profile="default" action="passthrough" reqtype="direct" url="http://<host><uri>" sentbyte=<up> '
        'rcvdbyte=<down> direction="outgoing" msg="URL belongs to an allowed category" cat=52 catdesc="Technology"'
    ),
    "paloalto": (
        "1,<slashed>,0070001,THREAT,url,2562,<slashed>,<client>,<server>,0.0.0.0,0.0.0.0,web,,,web-browsing,vsys1,"
        "trust,untrust,ethernet1/2,ethernet1/1,default,<slashed>,<session>,1,<port>,80,0,0,0x40b000,tcp,alert,"
        '"<host><uri>",(9999),computer-and-internet-info,informational,client-to-server,1,0x0,Internal,Nowhere,0,'
        '<type>,0,,,1,"<agent>",,,"<referrer>",,,,0,0,0,0,0,,fw,,,,<method>,0,,0,,N/A,unknown,AppThreat-0-0,0x0,0,0,'
    ),
    "suricata": (
        '{"timestamp":"<iso>+0000","flow_id":<session>,"event_type":"http","src_ip":"<client>","src_port":<port>,'
        '"dest_ip":"<server>","dest_port":80,"proto":"TCP","tx_id":0,"http":{"hostname":"<host>","url":"<uri>",'
        '"http_user_agent":"<agent>","http_content_type":"<type>","http_refer":"<referrer>","http_method":"<method>",'
        '"protocol":"HTTP/1.1","status":<status>,"length":<down>}}'
    ),
    "ecs": (
        '{"@timestamp":"<iso>Z","source":{"ip":"<client>","port":<port>,"bytes":<up>},"destination":{"ip":"<server>",'
        '"port":80,"bytes":<down>},"url":{"full":"http://<host><uri>","domain":"<host>"},"http":{"request":{"method":'
        '"<method>"},"response":{"status_code":<status>}},"user_agent":{"original":"<agent>"},'
        '"event":{"duration":250000000}}'
    ),
    "cim": "<epoch>,<client>,<server>,http://<host><uri>,<method>,<status>,250,<up>,<down>,<type>,<agent>,allowed",
    "ocsf": (
        '{"class_uid":4002,"time":<millis>,"duration":250,"src_endpoint":{"ip":"<client>","port":<port>},"dst_endpoint":'
        '{"ip":"<server>","port":80},"http_request":{"http_method":"<method>","user_agent":"<agent>","url":{"url_string":'
        '"http://<host><uri>"}},"http_response":{"code":<status>},"traffic":{"bytes_out":<up>,"bytes_in":<down>}}'
    ),
}
HEADERS = {
    "columns": "time,client,url,method,status,duration,bytes_up,bytes_down,content_type,user_agent,server_ip\n",
    "cim": (
        "_time,src,dest,url,http_method,status,duration,bytes_out,bytes_in,http_content_type,http_user_agent,action\n"
    ),
    "w3c": (
        "#Fields: date time time-taken c-ip cs-username cs-auth-group sc-filter-result cs-categories cs(Referer) "
        "sc-status s-action cs-method rs(Content-Type) cs-uri-scheme cs-host cs-uri-port cs-uri-path cs-uri-query "
        "cs(User-Agent) s-ip sc-bytes cs-bytes\n"
    ),
}
CLOCKS = {
    "date": "%F",
    "clock": "%T",
    "iso": "%FT%T%.6f",
    "slashed": "%Y/%m/%d %T",
    "apache": "%d/%b/%Y:%T",
}


def write_dialect(path: Path, name: str, traffic: Traffic) -> None:
    pieces = re.split(r"<(\w+)>", REQUESTS[name])
    line = pl.concat_str(pl.col(piece) if index % 2 else pl.lit(piece) for index, piece in enumerate(pieces))
    with path.open("wb") as file:
        file.write(HEADERS.get(name, "").encode())
        for http, _ in chunks(traffic):
            _requests(http).select(line).write_csv(file, include_header=False, quote_style="never")


def _requests(http: pl.DataFrame) -> pl.DataFrame:
    time, uri = (pl.col("ts") * 1e6).cast(pl.Int64).cast(pl.Datetime("us")), pl.col("uri")
    renamed = {"client": "id.orig_h", "port": "id.orig_p", "server": "id.resp_h", "status": "status_code"}
    renamed |= {"up": "request_body_len", "down": "response_body_len", "type": "resp_mime_types", "agent": "user_agent"}
    return http.with_columns(
        pl.col("referrer").fill_null("-"),
        **renamed,
        **{name: time.dt.to_string(pattern) for name, pattern in CLOCKS.items()},
        epoch=pl.col("ts").round(3),
        millis=time.dt.epoch("ms"),
        session=pl.col("uid").rank("dense"),
        path=uri.str.extract(r"^[^?]*", 0),
        query=uri.str.extract(r"\?.*", 0).fill_null("-"),
        escaped=uri.str.replace_all("=", "\\=", literal=True),
    )
