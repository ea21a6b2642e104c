"""A regular expression for what some domains' URLs have in common, to read and to hunt with.

Only short, word-like text is kept as it is. Anything else becomes a character class, which hides tokens and keys.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

WORD = re.compile(r"[A-Za-z_.~-]{0,20}[0-9]{0,4}[A-Za-z_.-]{0,12}[0-9]{0,2}")
EXTENSION = re.compile(r"\.[A-Za-z0-9]{1,5}$")
MOST = 0.75  # of the domains must agree on a literal
MAX_SEGMENTS = 8


class Url(NamedTuple):
    domain: str
    host: str
    path: str | None
    query: str | None

    @property
    def text(self) -> str:
        return f"//{self.host}{self.path or '/'}" + (f"?{self.query}" if self.query else "")


def url_patterns(urls: Sequence[Url]) -> Iterator[str]:
    """Candidates, the most specific first."""
    routed = [url for url in urls if (url.path or "/") != "/" or url.query]
    if not routed:
        return
    shaped = _commonest(routed, lambda url: ((url.path or "/").count("/"), _extension(url), bool(url.query)))
    alike = _agreeing(shaped, lambda url: url.path)
    columns = list(zip(*((url.path or "/").split("/")[1:] for url in alike), strict=True))
    if len(columns) <= MAX_SEGMENTS:
        folders = "".join(f"/{_general(alike, column)}" for column in columns[:-1])
        yield folders + _ending(alike)
    yield _ending(_commonest(routed, lambda url: (_extension(url), bool(url.query))))
    folder = _commonest(routed, lambda url: (url.path or "/").split("/")[1])[0]
    if (first := (folder.path or "/").split("/")[1]) and WORD.fullmatch(first):
        yield rf"/{_literal(first)}\b"
    if key := _key(routed):
        yield f"[?&]{key}="


def host_pattern(urls: Sequence[Url]) -> str:
    alike = _commonest(urls, lambda url: (url.host.count("."), url.host[-1].isdigit()))
    columns = zip(*(url.host.split(".") for url in alike), strict=True)
    return "//" + r"\.".join(_general(alike, column) for column in columns) + r"\b"


def matched(pattern: str, urls: Sequence[Url]) -> float:
    """The share of the domains with a URL that matches."""
    search = re.compile(pattern).search
    return len({url.domain for url in urls if search(url.text)}) / len({url.domain for url in urls})


def _ending(urls: Sequence[Url]) -> str:
    extension = _extension(urls[0])
    stems = [(url.path or "/").rpartition("/")[2].removesuffix(extension) for url in urls]
    return f"/{_general(urls, stems)}{_literal(extension)}" + (_query(urls) if urls[0].query else "$")


def _query(urls: Sequence[Url]) -> str:
    """A name that most have, or else the shape of the first parameter."""
    if key := _key(urls):
        return rf"\?.*{key}="
    names, signs, values = zip(*((url.query or "").partition("&")[0].partition("=") for url in urls), strict=True)
    return rf"\?{_general(urls, names)}" + (f"={_general(urls, values)}" if all(signs) else "")


def _key(urls: Sequence[Url]) -> str | None:
    found = {(url.domain, key) for url in urls for key in re.findall(r"(?:^|&)([^&=]+)=", url.query or "")}
    counts = Counter(sorted(key for _, key in found if WORD.fullmatch(key))).most_common(1)
    enough = counts and counts[0][1] >= MOST * len({url.domain for url in urls})
    return _literal(counts[0][0]) if enough else None


def _general(urls: Sequence[Url], values: Sequence[str]) -> str:
    """The value that most of the domains have, or else the characters and lengths of all."""
    domains = Counter(value for _, value in sorted(set(zip((url.domain for url in urls), values, strict=True))))
    value, count = domains.most_common(1)[0]
    if count >= MOST * len({url.domain for url in urls}) and WORD.fullmatch(value):
        return _literal(value)
    text = "".join(values)
    classes = "".join(name for name in ("a-z", "A-Z", "0-9", "_", ".", "-") if re.search(f"[{name}]", text))
    if re.search(r"[^\w.-]", text, re.ASCII):
        classes = "^/"
    elif re.fullmatch("[0-9a-f]{12,}", text) and classes == "a-z0-9":
        classes = "0-9a-f"
    shortest, longest = min(map(len, values)), max(map(len, values))
    repeat = (
        "*"
        if not shortest
        else "+"
        if longest > 64
        else f"{{{longest}}}"
        if shortest == longest
        else f"{{{shortest},{longest}}}"
    )
    return f"[{classes}]{repeat}" if classes else ""


def _commonest(urls: Sequence[Url], key: Callable[[Url], Hashable]) -> list[Url]:
    """The URLs with the key that the most domains have."""
    groups: dict[Hashable, list[Url]] = defaultdict(list)
    for url in urls:
        groups[key(url)].append(url)
    return max(groups.values(), key=lambda group: len({url.domain for url in group}))


def _agreeing(urls: Sequence[Url], key: Callable[[Url], Hashable]) -> Sequence[Url]:
    same = _commonest(urls, key)
    return same if len({url.domain for url in same}) >= MOST * len({url.domain for url in urls}) else urls


def _extension(url: Url) -> str:
    return found[0] if (found := EXTENSION.search(url.path or "")) else ""


def _literal(word: str) -> str:
    return word.replace(".", r"\.")
