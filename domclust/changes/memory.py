"""The frames in which the detectors remember what they have already reported."""

import polars as pl

Memory = dict[str, pl.DataFrame]


def blank() -> Memory:
    text = pl.String
    return {
        # `verdict` is the one in force, and `last_verdict` the last that there was, so that a verdict which lapses and
        # returns is no news. `reported` marks the baseline, and the members of clusters that an alert has named.
        "domains": pl.DataFrame(schema={"domain": text, "verdict": text, "last_verdict": text, "reported": pl.Boolean}),
        "contacts": pl.DataFrame(schema={"domain": text, "client": text}),
        "contradictions": pl.DataFrame(schema={"domain": text, "feed": text, "verdict": text}),
        "drifted": pl.DataFrame(schema={"domain": text, "judged_at": pl.Datetime("us", "UTC")}),
    }
