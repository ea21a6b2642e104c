from datetime import UTC, datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from domclust.cli.review.screen import SMALLEST, lay_out
from domclust.steps.cases import Case, Neighbour

NOW = datetime(2026, 3, 2, tzinfo=UTC)


@settings(derandomize=True, deadline=None, database=None)
@given(
    lengths=st.lists(st.integers(1, 30), min_size=1, max_size=60),
    longest=st.integers(1, 120),
    width=st.integers(SMALLEST[0], 200),
    height=st.integers(SMALLEST[1] - 3, 60),
)
def test_what_counts_as_shown_is_on_the_screen_and_pages_reach_every_member(lengths, longest, width, height):
    members = [f"<{n}>{'a' * length}.test" for n, length in enumerate([*lengths, longest])]
    near = [Neighbour("b.test", "malicious", "c" * 300, 0.9)] * 3
    case = Case(members[0], 7, members, 1, 1, NOW, NOW, "x" * 300, "", ["pc"], {}, "why", {}, near)
    listed = []
    for page in range(lay_out(case, None, 0, width, height).pages):
        screen = lay_out(case, None, page, width, height)
        lines = ["".join(text for _, text in line) for line in screen.lines]
        assert len(lines) <= height
        assert max(map(len, lines)) <= width
        assert screen.shown == {name for name in members if name in "\n".join(lines)}
        listed += screen.listed
    assert sorted(listed) == sorted(members)
