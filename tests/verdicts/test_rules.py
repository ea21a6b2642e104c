import numpy as np
import polars as pl
import pytest

from domclust.errors import DomclustError
from domclust.verdicts.label_model import PRIOR, fit_label_model
from domclust.verdicts.rules import cast_votes, parse_rules

ROWS = pl.DataFrame({"domain": ["a.test", "b.test", "c.test"], "connections": [3, 1, 2], "bytes_up": [9, None, 1]})
CONNECTIONS = pl.DataFrame(
    {
        "domain": ["a.test", "b.test", "a.test", "c.test", "a.test", "c.test"],
        "path": ["/x.exe", "/select from", "/", None, "/y.EXE", "/it's\\"],
    }
)


def fires(body):
    rules = parse_rules(f'[mine]\nverdict = "Malicious"\n{body}', ROWS.schema, CONNECTIONS.schema)
    return cast_votes(rules, ROWS, CONNECTIONS.iter_slices(2))[:, 0].tolist()


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('when = "Bytes_Up > 0"', [1, 0, 1]),
        ('when = "NOT bytes_up > 5"', [0, 0, 1]),
        ('when = "bytes_up > avg(bytes_up)"', [1, 0, 0]),
        (r"connection = '''path ~* '\.exe$' '''", [1, 0, 0]),
        ("connection = \"path ILIKE '%.exe'\"\nshare = 0.6", [1, 0, 0]),
        ("connection = \"path ILIKE '%.exe'\"\nshare = 0.7", [0, 0, 0]),
        ('connection = "path IS NOT NULL"\nwhen = "connections < 3"', [0, 1, 1]),
        ("connection = \"path = '/select from'\"", [0, 1, 0]),
        # polars must end a text where the check does, or a subquery could pose as text.
        (r"""connection = "path = '/it''s\\' OR path = '/'" """, [1, 0, 1]),
    ],
)
def test_where_a_rule_fires(body, expected):
    assert fires(body) == expected


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('when = "byte_up > 0"', "no field 'byte_up'"),
        ('when = "bytes_up >"', "unable to parse"),
        ('when = "bytes_up > 0 connections"', "unable to parse"),
        ('when = "bytes_up"', "true or false"),
        ('when = "domain > 5"', "cannot compare"),
        ("when = \"domain ~ '('\"", "regex"),
        ('when = "domain = ‘a.test’"', "plain single quotes"),  # noqa: RUF001
        ('when = "CAST(domain AS INT) > 0"', "a.test"),
        ('connection = "length(path) > avg(length(path))"', "one connection at a time"),
        ('wen = "bytes_up > 0"', "unknown key 'wen'"),
        ('when = "bytes_up > 0"\nshare = 0.5', "share must"),
        ("", "needs a condition"),
    ],
)
def test_a_wrong_rule_is_told_by_name_and_cause(body, cause):
    with pytest.raises(DomclustError, match="rule 'mine'") as failure:
        fires(body)
    assert cause in str(failure.value)


@pytest.mark.parametrize(
    "condition",
    [
        "bytes_up = (SELECT max(a) FROM read_csv('{}'))",
        "bytes_up IN (from read_csv('{}'))",
        "bytes_up /* ' */ = (select max(a) from read_csv('{}')) /* ' */",
        "bytes_up -- '\n = (select max(a) from read_csv('{}')) -- '\n",
        "domain = E'\\'' OR bytes_up = (select max(a) from read_csv('{}')) OR domain = E'\\''",
        "domain = $$'$$ OR bytes_up = (select max(a) from read_csv('{}')) OR domain = $$'$$",
        "bytes_up = 1or(1)in(select a from read_csv('{}'))",
    ],
)
def test_a_subquery_never_reaches_polars(condition, tmp_path, monkeypatch):
    monkeypatch.setattr(pl, "sql_expr", lambda sql: pytest.fail(f"parsed {sql}"))
    with pytest.raises(DomclustError, match=r"not allowed|cannot be read"):
        fires(f"when = '''{condition.format(tmp_path / 'table.csv')} '''")


def simulate(sides, balance, seed=0):
    random = np.random.default_rng(seed)
    truth = random.random(20_000) < balance
    hit = random.uniform(0.3, 0.6, len(sides))
    miss = hit * np.resize([0.01, 0.02, 0.05, 0.4, 0.5], len(sides))
    fired = random.random((len(truth), len(sides))) < np.where(truth[:, None] == (np.array(sides) > 0), hit, miss)
    return (fired * sides).astype(np.int8), truth


@pytest.mark.parametrize("seed", range(3))
def test_the_label_model_finds_the_reliable_rules_and_beats_the_majority(seed):
    votes, truth = simulate([1, -1] * 5, 0.4, seed)
    model = fit_label_model(votes)
    actual = ((votes > 0) & truth[:, None] | (votes < 0) & ~truth[:, None]).sum(0) / (votes != 0).sum(0)
    np.testing.assert_allclose(model.precision, actual, atol=0.06)
    assert ((model.malicious > 0.5) == truth).mean() > ((votes.sum(1) > 0) == truth).mean()


def test_rules_that_all_vote_one_way_are_ranked_and_never_clear_a_row():
    votes, _ = simulate([1] * 5, 0.3)
    model = fit_label_model(votes)
    assert model.precision[:3].min() > model.precision[3:].max() + 0.1
    assert np.array_equal(np.isnan(model.malicious), ~votes.any(1))
    assert np.nanmin(model.malicious) > 0.4


@pytest.mark.parametrize("side", [1, -1])
def test_a_lone_rule_keeps_its_prior(side):
    votes, _ = simulate([side], 0.3)
    chances = fit_label_model(votes).malicious[votes[:, 0] != 0]
    np.testing.assert_allclose(chances, PRIOR if side > 0 else 1 - PRIOR, atol=0.01)
