"""One case laid out for a screen of a given size, with an exact account of the members that it lists."""

from dataclasses import dataclass
from itertools import zip_longest

from domclust.cli.output import display, inert
from domclust.steps.cases import Case
from domclust.verdicts.panel import NEAR

Line = list[tuple[str, str]]  # each a style and plain text, which is never read as markup

SMALLEST = (50, 18)
LABEL = 10
MARGIN = 15  # beside a member's name: the pointer, and room for its verdict


@dataclass(frozen=True)
class Screen:
    lines: list[Line]
    listed: list[str]  # the members, in the order in which the arrow keys visit them
    shown: set[str]  # those whose whole name can be read
    pages: int


def lay_out(case: Case, focus: str | None, page: int, width: int, height: int) -> Screen:
    """`focus` is the member to be judged alone, if any."""
    requests = f"{case.connections:,} request{'s' * (case.connections != 1)}"
    above = [
        _fact("Picked", width, (case.domain, "name")),
        _fact("Why", width, (case.reason, "")),
        *([_fact("Shared", width, (case.shared, ""))] if case.shared else []),
        _fact("Clients", width, (f"{case.clients:,}: {display(case.client_names)}", "")),
        _fact("Seen", width, (f"{display(case.first_seen)} to {display(case.last_seen)} UTC, {requests}", "")),
        _fact("Flow", width, (case.flow or "not logged", "")),
        [],
    ]
    below = [*_urls(case, focus, width, 3 if height < 30 else 6), *_nearest(case, width)]
    shown = {case.domain} if LABEL + len(case.domain) <= width else set()
    if case.cluster is None:
        return Screen(above + below, [], shown, 1)
    members = _members(case, focus, page, width, max(3, height - len(above) - len(below) - 1))
    lines = (above + members.lines + [[]] + below)[:height]
    return Screen(lines, members.listed, shown | members.shown, members.pages)


def cut(text: str, width: int) -> str:
    text = inert(text[: width + 1])
    return text if len(text) <= width else (text[: width - 1] + "…")[:width]


def _members(case: Case, focus: str | None, page: int, width: int, height: int) -> Screen:
    """Each page takes the next members from both ends: side by side if their names fit, else one above the other."""
    names = case.members
    beside = max(map(len, names)) + MARGIN <= width // 2
    each, column = (height - 1, width // 2) if beside else (max(1, height // 2 - 1), width)
    half = (len(names) + 1) // 2
    pages = -(-half // each)
    part = slice(page % pages * each, (page % pages + 1) * each)
    typical, borderline = names[:half][part], names[half:][::-1][part]

    def block(title: str, members: list[str]) -> list[Line]:
        heading = [("class:label", cut(title, column).ljust(column))]
        return [heading, *(_member(name, case.judged.get(name), name == focus, column) for name in members)]

    more = f" (page {page % pages + 1} of {pages}; space turns)" if pages > 1 else ""
    left, right = block(f"Typical{more}", typical), block("Borderline", borderline)
    lines = [one + (other or []) for one, other in zip_longest(left, right)] if beside else left + right
    listed = typical + borderline
    return Screen(lines, listed, {name for name in listed if len(name) + MARGIN <= column}, pages)


def _member(name: str, verdict: str | None, focused: bool, width: int) -> Line:
    text = cut(name, width - MARGIN)
    return [
        ("", "> " if focused else "  "),
        ("class:focus" if focused else "", text),
        (f"class:{verdict}", f" {verdict or ''}".ljust(width - 2 - len(text))),
    ]


def _urls(case: Case, focus: str | None, width: int, count: int) -> list[Line]:
    """Of a cluster: one of the pick's, and then of its most borderline and most typical members in turn."""
    if focus or case.cluster is None:
        urls = case.urls.get(focus or case.domain) or [f"see: domclust show {focus or case.domain}"]
    else:
        ends = [name for pair in zip(case.members[::-1][:count], case.members, strict=False) for name in pair]
        urls = [url for name in dict.fromkeys([case.domain, *ends]) for url in case.urls.get(name, [])[:1]]
    # Defanged, since terminals turn a URL into a link. Padded, so that the members stay put as the focus moves.
    texts = [url.replace("://", "[://]") for url in urls] + [""] * count
    return [_fact("" if place else "URLs", width, (text, "")) for place, text in enumerate(texts[:count])]


def _nearest(case: Case, width: int) -> list[Line]:
    lines = [
        _fact(
            "" if place else "Nearest",
            width,
            (f"{near.similarity:.2f} {'' if near.similarity >= NEAR else '(far) '}", ""),
            (" / ".join(filter(None, (near.verdict, near.category))), near.verdict if near.similarity >= NEAR else ""),
            (f" {near.domain}", ""),
        )
        for place, near in enumerate(case.nearest)
    ]
    return lines or [_fact("Nearest", width, ("nothing is judged yet", ""))]


def _fact(label: str, width: int, *parts: tuple[str, str]) -> Line:
    line = [("class:label", label.ljust(LABEL))]
    for text, style in parts:
        line.append((f"class:{style}", cut(text, width - sum(len(earlier) for _, earlier in line))))
    return line
