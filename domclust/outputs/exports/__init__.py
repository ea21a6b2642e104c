"""Block lists, a format a module. Each has `render(blocks, header)`, which yields the lines of the file."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from domclust.outputs.exports import misp, plain, rpz, squid, stix, suricata, zeek
from domclust.outputs.exports.block import Block, Header


class Format(NamedTuple):
    render: Callable[[Sequence[Block], Header], Iterator[str]]
    exact: bool = False  # it has no wildcard, so a domain is written with each of its hosts that was seen
    fits: Callable[[str], bool] = bool  # whether it can hold a name without breaking, or meaning something else


FORMATS = {
    "list": Format(plain.render),
    "rpz": Format(rpz.render, fits=rpz.fits),
    "squid": Format(squid.render, fits=squid.fits),
    "zeek": Format(zeek.render, exact=True),
    "suricata": Format(suricata.render, exact=True),
    "stix": Format(stix.render),
    "misp": Format(misp.render),
}
