"""Credentials in URLs are replaced by their shape before anything is stored."""

import re
import string

import polars as pl

from domclust.logs.values import map_values

# A name is taken for a credential by how it ends, so api_key and authToken are, and keyword and author are not.
ENDINGS = (
    r"passw(?:or)?d(?:[0-9]|[_-]?confirm(?:ation)?)?|passphrase|passcode|pwd|secret|signature|credentials?|jwt"
    r"|(?:token|sess|session)(?:[_-]?id)?"
)
KEYS = r"(?:api|app|access|auth|secret|private|session|client|license|user)key"
WORDS = r"key|pass|pw|auth|authorization|sid|sig|otp|ticket|assertion|samlresponse"
NAME = rf"(?:(?i:{ENDINGS}|{KEYS})|(?:^|[^A-Za-z]|%[0-9A-Fa-f]{{2}})(?i:{WORDS})|[a-z](?:Key|Pass|Auth))(?:\]|%5[Dd])?"
# A value in a query, in a query inside a query, and in JSON.
VALUES = {
    "=": r"[^&]+",
    "%3[Dd]": r"(?:[^&%]|%[^2&]|%2[^6&])+",
    '":"': r'[^"&]+',
    "%22%3[Aa]%22": r"(?:[^&%]|%[^2&]|%2[^2&])+",
}
USER = r"(://|%3[Aa]%2[Ff]%2[Ff])(?:[^/?#&%]|%[^2]|%2[^Ff6])*(?:@|%40)"
SUSPECT = rf"(?i-u:{ENDINGS}|{WORDS})(?:\]|%5[Dd])?(?:{'|'.join(VALUES)})"
MARK = "\0"
HEX = str.maketrans(string.hexdigits, "0" * 10 + "a" * 6 + "A" * 6)
TEXT = str.maketrans(string.digits + string.ascii_letters, "0" * 10 + "x" * 26 + "X" * 26)


def without_secrets(text: pl.Series) -> pl.Series:
    """polars finds and marks the values, so that Python sees only the few URLs that have one."""
    if len(rows := text.str.contains(USER).arg_true()):
        text = text.clone().scatter(rows, text[rows].str.replace_all(USER, "$1"))
    if not len(rows := text.str.contains(SUSPECT).arg_true()):
        return text
    marked = text[rows].str.replace_all(MARK, "%00", literal=True)
    for sign, value in VALUES.items():
        marked = marked.str.replace_all(
            f"({NAME}{sign})({value.replace('[^', '[^' + MARK)})", f"${{1}}{MARK}${{2}}{MARK}"
        )
    return text.clone().scatter(rows, map_values(marked, _mask_marked, pl.String))


def _mask_marked(text: str) -> str:
    pieces = text.split(MARK)
    pieces[1::2] = map(_shape, pieces[1::2])
    return "".join(pieces)


def _shape(value: str) -> str:
    """Length and kinds of characters stay, since a model learns from those."""
    if not value.strip(string.hexdigits + "-"):
        return value.translate(HEX)
    return re.sub(r"[^\w%.=+/-]", "*", value.encode("ascii", "replace").decode().translate(TEXT))
