"""A rule's SQL condition, compiled by polars. It sees the given fields and nothing else.

polars runs a subquery, and any read_csv() in it, while it parses. So the text is checked first, against a small
grammar without the comments, escapes and other quotes in which a subquery could hide.
"""

import re

import polars as pl

from domclust.errors import DomclustError

LONGEST = 20_000
TOKEN = re.compile(
    r"""(?P<text>'(?:[^']|'')*')
      | (?P<word>\w+\b(?!['"]))
      | "(?P<quoted>[^"]+)"(?!")
      | (?!--|/\*)[\s()+\-*/%<>=!~|,.:]""",
    re.VERBOSE,
)
QUERY_WORDS = {"select", "from", "with", "table", "values"}


def compile_condition(condition: str, schema: pl.Schema, rowwise: bool = False) -> pl.Expr:
    """True where it holds, and false where it fails or a field is missing. `rowwise` refuses aggregates."""
    sql = _checked(condition, schema.names())
    try:
        expression = pl.sql_expr(f"({sql})")
        kinds = pl.DataFrame(schema=schema).clear(1).select(expression).dtypes
    except pl.exceptions.ColumnNotFoundError:
        unknown = next(name for name in expression.meta.root_names() if name not in schema)
        raise DomclustError(
            f"there is no field {unknown!r}. Text goes in single quotes, and the fields are: {', '.join(schema)}."
        ) from None
    except pl.exceptions.PolarsError as error:
        raise DomclustError(cause(error)) from None
    if kinds != [pl.Boolean] or not expression.meta.root_names():
        raise DomclustError("it must be true or false of a field, such as bytes_up > 1000.")
    if rowwise and not expression.meta.is_row_separable(schema=schema):
        raise DomclustError("it must look at one connection at a time, without aggregates such as avg().")
    return expression.fill_null(False)


def cause(error: Exception) -> str:
    return " ".join(str(error).partition("\n\n")[0].split()).rstrip(".") + "."


def _checked(condition: str, fields: list[str]) -> str:
    """The same condition, with each field in its own letter case."""
    if len(condition) > LONGEST:
        raise DomclustError(f"it is longer than {LONGEST:,} characters. Split it, or import the list as a feed.")
    spelling = {name.lower(): name for name in fields} | {name: name for name in fields}
    parts, place = [], 0
    while place < len(condition):
        token = TOKEN.match(condition, place)
        if not token:
            raise DomclustError(
                f"it cannot be read at {condition[place : place + 20]!r}. Write text in plain single quotes with a "
                "space before them, join with AND, OR and NOT, and keep comments outside."
            )
        word = token["word"] or ""
        if word.lower() in QUERY_WORDS:
            raise DomclustError(f"{word.upper()} is not allowed: a rule sees only its own fields, and reads no table.")
        parts.append(spelling.get(word) or spelling.get(word.lower(), token[0]))
        place = token.end()
    return "".join(parts)
