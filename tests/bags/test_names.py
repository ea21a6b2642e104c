import pytest

from domclust.bags.names import parents, parse_name


@pytest.mark.parametrize(
    ("typed", "name", "domain", "scope"),
    [
        (" Evil.Example. ", "evil.example", "evil.example", "domain"),
        ("evil[.]example", "evil.example", "evil.example", "domain"),
        ("evil (DOT) example", "evil.example", "evil.example", "domain"),
        ("*.evil.example", "evil.example", "evil.example", "domain"),
        (".evil.example", "evil.example", "evil.example", "domain"),
        ("www.evil.example", "www.evil.example", "evil.example", "host"),
        ("hxxps[://]evil[.]example", "evil.example", "evil.example", "host"),
        ("evil.example/a?to=http://other.test", "evil.example", "evil.example", "host"),
        ("http://bank.test:pw@evil.example:8080/x", "evil.example", "evil.example", "host"),
        ("http://evil.example\\@bank.test/", "evil.example", "evil.example", "host"),
        ("http://evil.example#@bank.test/", "evil.example", "evil.example", "host"),
        ("bücher.example", "xn--bcher-kva.example", "xn--bcher-kva.example", "domain"),
        ("192.0.2[.]1:443", "192.0.2.1", "192.0.2.1", "domain"),
        ("http://[2001:DB8:0::1]:80/x", "2001:db8::1", "2001:db8::1", "domain"),
    ],
)
def test_names_are_read_and_never_widened(typed, name, domain, scope):
    assert parse_name(typed)[:3] == (name, domain, scope)


@pytest.mark.parametrize(
    "typed", ["", "*", "http://", "two words.example", "a@mail.example", "192.0.2.0/24", "192.0.2.999", "a.test,b.test"]
)
def test_other_text_is_no_name(typed):
    assert parse_name(typed) is None


def test_an_address_has_no_parents():
    assert parents("a.b.test") == ["a.b.test", "b.test", "test"]
    assert parents("192.0.2.1") == ["192.0.2.1"]
