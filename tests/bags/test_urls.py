"""Hosts, domains and secrets."""

import re

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tldextract import TLDExtract

from domclust.bags.domains import domain_of, is_internal, is_public_suffix, normalise_host, suffix_rules
from domclust.bags.hosts import places
from domclust.bags.secrets import without_secrets


@pytest.mark.parametrize(
    ("text", "domain"),
    [
        ("WWW.Shop.Example.:8080", "shop.example"),
        ("a.b.duckdns.org", "b.duckdns.org"),
        ("duckdns.org", "duckdns.org"),
        ("www.bücher.test", "xn--bcher-kva.test"),
        ("[2001:DB8:0::1]:443", "2001:db8::1"),
        ("::ffff:192.0.2.1", "192.0.2.1"),
        ("a.printer.local", "a.printer.local"),
        ("a.b.home.arpa", "a.b.home.arpa"),
        ("wpad", "wpad"),
        ("error:invalid-request", None),
        ("a.example,a.example", None),
        ("-", None),
    ],
)
def test_domain_of_a_host(text, domain):
    host = normalise_host(text)
    assert (host and domain_of(host)) == domain
    assert places(pl.Series([f"http://pat:p@ss@{text}"])).select("host", "domain").row(0) == (host, domain)


def test_what_is_internal():
    assert all(map(is_internal, ["wpad", "a.corp", "10.1.2.3", "fe80::1"]))
    assert not any(map(is_internal, ["a.example", "192.0.2.1", "2001:db8::1"]))


def test_every_rule_gives_the_domain_that_tldextract_gives():
    peer = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
    hosts = [normalise_host("a.b." + rule.lstrip("!").replace("*", "c")) for rule in sorted(suffix_rules())]
    hosts = [host for host in hosts if not is_internal(host)]
    expected = [peer(host).top_domain_under_public_suffix for host in hosts]
    assert len(hosts) > 9000
    assert list(map(domain_of, hosts)) == expected
    assert places(pl.Series(hosts))["domain"].to_list() == expected


def test_the_suffix_lists_own_cases(shared):
    """Where the list gives no domain, the name is a suffix or a single label, which is its own domain here."""
    text = (shared / "formats/psl/tests.txt").read_text()
    cases = [case for case in re.findall(r"(?m)^([^/\s]\S*) (\S+)$", text) if case[0] != "null"]
    assert len(cases) > 70
    for name, expected in cases:
        host = normalise_host(name)
        if expected != "null":
            assert domain_of(host) == normalise_host(expected)
        elif host:
            assert domain_of(host) == host and (is_public_suffix(host) or is_internal(host))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("password=Hunter2!&next=1", "password=Xxxxxx0*&next=1"),
        ("a=1&authToken=3fa9-c0&PHPSESSID=zz9", "a=1&authToken=0aa0-a0&PHPSESSID=xx0"),
        ("user%5Bpass%5D=zz&X-Amz-Signature=zz&apiKey=zz", "user%5Bpass%5D=xx&X-Amz-Signature=xx&apiKey=xx"),
        ("/cart;jsessionid=ZZ9", "/cart;jsessionid=XX0"),
        ("/done#access_token=zz", "/done#access_token=xx"),
        ("to=%2Fin%3Fkey%3Dzz%26page%3Dzz", "to=%2Fin%3Fkey%3Dxx%26page%3Dzz"),
        ('q={"token":"zz","page":"zz"}', 'q={"token":"xx","page":"zz"}'),
        ("to=https://pat:zz@a.example/b@c", "to=https://a.example/b@c"),
        ("keyword=hats&monkey=zz&author=zz&bypass=zz&key=", "keyword=hats&monkey=zz&author=zz&bypass=zz&key="),
    ],
)
def test_secrets_give_way_to_their_shape(text, expected):
    assert without_secrets(pl.Series([text, None])).to_list() == [expected, None]


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(
    st.text('ab=&?%3D2"\0:', max_size=12), st.text('z#=%"\0é;', max_size=6), st.sampled_from(["key", "Password", "sid"])
)
def test_no_text_around_a_secret_lets_it_through(before, inside, name):
    assert "Q" not in without_secrets(pl.Series([f"{before}&{name}=Q{inside}Q&{before}"]))[0]
