import polars as pl
import pytest

from domclust.outputs.report.masks import domain_names, url_shapes


def shapes(url, domains=1, clients=1):
    path, _, query = url.partition("?")
    rows = [(f"{d}.example", f"pc{c}", path or None, query or None) for d in range(domains) for c in range(clients)]
    frame = pl.DataFrame(rows, dict.fromkeys(("domain", "client", "path", "query"), pl.String), orient="row")
    (shape,) = set(url_shapes(frame))
    return shape


@pytest.mark.parametrize(
    ("url", "domains", "clients", "shape"),
    [
        ("/", 1, 1, "/"),
        ("", 1, 1, None),
        ("/gate.php?id=0123456789abcdef&n=5", 2, 1, "/gate.php?id={hex:16}&n={number}"),
        ("/assets/app.js", 3, 3, "/assets/app.js"),
        # One victim's name on each of a campaign's domains, and a link that a whole team opens.
        ("/login/jsmith", 20, 1, "/{word}/{word}"),
        ("/abc-defg-hij", 1, 20, "/{word}"),
        ("/salary-jsmith.pdf", 1, 1, "/{word}.pdf"),
        # However common they are: values, addresses, tokens, and what only looks like a key or an extension.
        ("/reset?user=jsmith&next=/home", 9, 9, "/reset?user={word}&next=/{word}"),
        ("/u/jo.smith@corp.example", 9, 9, "/u/{text}"),
        ("/u/jo.smith", 9, 9, "/u/{text}"),
        ("/hooks/T0A1B2/xoxbSECRETtokenValue", 9, 9, "/hooks/{text}/{text}"),
        ("/?amzbaxroqgnvcnA==", 9, 9, "/?{word}=="),
        ("/?jsmith", 9, 9, "/?{word}"),
    ],
)
def test_a_shape_keeps_only_what_is_no_ones_own(url, domains, clients, shape):
    assert shapes(url, domains, clients) == shape


def test_internal_names_and_clients_that_serve_are_numbered():
    names = pl.Series(["10.0.0.7", "192.0.2.9", "a.example", "jo-laptop", "jo.office.example", "wiki.corp"])
    masked = domain_names(names, pl.Series(["jo.office.example"])).to_list()
    assert masked == ["internal-1", "192.0.2.9", "a.example", "internal-2", "internal-3", "internal-4"]
