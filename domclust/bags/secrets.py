"""Credentials in URLs are replaced by their shape before anything is stored."""

import re
import string

import polars as pl

from domclust.logs.values import by_value

# A name is taken for a credential by how it ends, so api_key and authToken are, and keyword and author are not.
ENDINGS = r"passw(?:or)?d\d?|passphrase|passcode|pwd|token|secret|sess(?:ion)?(?:[_-]?id)?|signature|credentials?|jwt"
KEYS = r"(?:api|app|access|auth|secret|private|session|client|license|user)key"
WORDS = r"key|pass|pw|auth|authorization|sid|sig|otp|ticket|assertion|samlresponse"
NAME = rf"(?:(?i:{ENDINGS}|{KEYS})|(?:^|[^A-Za-z]|%[0-9A-Fa-f]{{2}})(?i:{WORDS})|[a-z](?:Key|Pass|Auth))(?:\]|%5[Dd])?"
SECRET = re.compile(
    rf'({NAME}=)([^&#]+)|({NAME}%3[Dd])((?:(?!%26)[^&#])+)|({NAME}(?:":"|%22%3A%22))((?:(?!%22)[^"&])+)'
)
USER = re.compile(r"(://|%3[Aa]%2[Ff]%2[Ff])(?:(?!%2[Ff])[^/?#&])*(?:@|%40)")
# A quick test, in polars, for the few URLs that need the patterns above.
SUSPECT = rf'(?i-u)(?:{ENDINGS}|{WORDS})(?:\]|%5d)?(?:=|%3d|":"|%22%3a%22)'
SUSPECT_USER = r"(?i)(?:://|%3a%2f%2f)[^/?#&]*(?:@|%40)"
HEX = str.maketrans(string.hexdigits, "0" * 10 + "a" * 6 + "A" * 6)
TEXT = str.maketrans(string.digits + string.ascii_letters, "0" * 10 + "x" * 26 + "X" * 26)


def without_secrets(text: pl.Expr) -> pl.Expr:
    return by_value(text, redact, pl.String, where=text.str.contains(SUSPECT) | text.str.contains(SUSPECT_USER))


def redact(text: str) -> str:
    return SECRET.sub(_masked, USER.sub(r"\1", text))


def _masked(found: re.Match[str]) -> str:
    """Length and kinds of characters stay, since a model learns from those."""
    name, value = (group for group in found.groups() if group)
    if not value.strip(string.hexdigits + "-"):
        return name + value.translate(HEX)
    return name + re.sub(r"[^\w%.=+/-]", "*", value.encode("ascii", "replace").decode().translate(TEXT))
