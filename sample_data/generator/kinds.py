"""The kinds of service and malware in the invented world. None of them describes a real product or family."""

from dataclasses import dataclass

BROWSER = "browser"  # stands for the client's own browser


@dataclass(frozen=True)
class Kind:
    category: str
    urls: tuple[str, ...]  # "METHOD template"; none for a service that is seen only as TLS
    name: str = "{word}{word}"
    host: str = "www."
    agent: str = BROWSER
    content_type: str = "text/html"
    bytes_up: int = 500  # medians
    bytes_down: int = 20_000
    seconds: float = 0.6
    spread: float = 0.9  # of the logarithms of those three
    requests: int = 4  # in a visit, at most
    period: int | None = None  # seconds between the calls of a beacon


WEBSITES = (
    Kind("blog", ("GET /{n4}/{n2}/{word}-{word}-{word}/", "GET /content/themes/{word}/style.css?ver={n1}.{n1}")),
    Kind("shop", ("GET /products/{word}-{word}?variant={n9}", "GET /cart.js", "POST /cart/add"), "{word}-shop"),
    Kind("news", ("GET /{word}/article-{n7}.html", "GET /img/{n3}x{n3}/{hex12}.jpg"), "{word}-{word}-news"),
    Kind("forum", ("GET /viewtopic.php?f={n2}&t={n5}", "GET /styles/{word}/theme/common.css"), host="forum."),
    Kind("website", (), bytes_up=2_500, bytes_down=150_000, seconds=12, spread=1.3, requests=2),
)

# Parts from which a site that runs on no common platform draws its own URLs.
BESPOKE = ("{word}", "{word}", "{n4}", "{word}_{word}", "{hex8}", "{word}.html", "{word}.aspx?id={n5}", "{word}.php")

THIRD_PARTIES = (
    Kind(
        "ad",
        ("GET /bid?slot={n6}&size={n3}x{n3}&cb={n10}&gdpr=0", "GET /sync?partner={word}&uid={hex8}-{hex4}-{hex12}"),
        name="{word}ads",
        host="rtb.",
        content_type="application/json",
        bytes_down=1_800,
        seconds=0.15,
        requests=2,
    ),
    Kind(
        "analytics",
        ("GET /collect.gif?v=2&site={n7}&event={word}&screen={n4}x{n3}&z={n9}",),
        name="{word}metrics",
        host="px.",
        content_type="image/gif",
        bytes_down=43,
        seconds=0.08,
        spread=0.2,
        requests=1,
    ),
    Kind(
        "cdn",
        ("GET /libs/{word}/{n1}.{n2}.{n1}/{word}.min.js", "GET /assets/{word}.{hex8}.js"),
        name="{word}cdn",
        host="static.",
        content_type="application/javascript",
        bytes_down=60_000,
        requests=2,
    ),
)

# Software that calls home by itself, so that regular timing alone does not give malware away.
BACKGROUND = (
    Kind(
        "update",
        ("GET /update/check?os=win&arch=x64&version={n2}.{n1}.{n4}", "GET /packages/{n2}.{n1}/{hex40}.cab"),
        name="{word}soft",
        host="update.",
        agent="UpdateService/4.2",
        content_type="application/octet-stream",
        bytes_down=900_000,
        seconds=5,
        period=6 * 3600,
    ),
    Kind(
        "certificate",
        ("GET /{word}-ca-{n1}.crl",),
        name="{word}trust",
        host="crl.",
        agent="CryptoClient/10.0",
        content_type="application/pkix-crl",
        bytes_up=220,
        bytes_down=1_400,
        period=8 * 3600,
    ),
)

_OLD_BROWSER = "Mozilla/4.0 (compatible; MSIE 8.0; Windows NT 6.1)"
MALWARE = {
    kind.category: kind
    for kind in (
        Kind(
            "botnet",
            ("POST /{word}/gate.php?id={hex16}&build={n3}",),
            name="{letters11}",
            host="",
            agent=_OLD_BROWSER,
            content_type="text/plain",
            bytes_up=340,
            bytes_down=64,
            spread=0.1,
            period=2 * 3600,
        ),
        Kind(
            "exploit-kit",
            ("GET /?{letters3}={mixed40}&{letters4}={mixed24}&{letters2}={n4}",),
            host="go.",
            content_type="application/x-shockwave-flash",
            bytes_down=14_000,
            spread=0.3,
        ),
        Kind(
            "phishing",
            ("GET /secure/{hex32}/signin.php?ref={mixed12}", "POST /secure/{hex32}/verify.php"),
            name="{word}-account-{word}",
            host="login.",
            bytes_down=7_000,
            spread=0.3,
        ),
        Kind(
            "stealer",
            ("POST /api/{n1}/upload/{hex32}.zip",),
            name="{letters6}{n3}",
            host="",
            agent="uploader",
            content_type="text/plain",
            bytes_up=2_400_000,
            bytes_down=2,
            seconds=9,
            spread=0.4,
        ),
        Kind(
            "ransomware",
            ("GET /{hex4}-{hex4}-{hex4}-{hex4}/pay?lang={letters2}", "POST /{hex4}-{hex4}-{hex4}-{hex4}/status"),
            name="{hex6}",
            host="{letters12}.",
            agent=_OLD_BROWSER,
            bytes_down=3_000,
            spread=0.2,
        ),
        Kind(
            "loader",
            ("GET /files/{mixed8}/{word}.exe",),
            host="",
            agent="ScriptHost/5.8",
            content_type="application/x-dosexec",
            bytes_up=160,
            bytes_down=310_000,
            spread=0.2,
            requests=2,
        ),
        Kind(
            "tls-beacon",
            (),
            name="{word}-{word}-sync",
            host="api.",
            agent="implant",
            bytes_up=910,
            bytes_down=1_650,
            seconds=0.3,
            spread=0.03,
            period=1800,
        ),
    )
}
