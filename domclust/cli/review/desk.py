"""What is on the screen, and what each action does about it."""

from domclust.cli.review.screen import SMALLEST, Line, Screen, cut, lay_out
from domclust.steps.cases import Case
from domclust.steps.labels import Judgement
from domclust.steps.names import few
from domclust.steps.review import Review
from domclust.store.verdicts import VerdictLog
from domclust.verdicts.categories import CATEGORIES


class Desk:
    """An action applies to the case as last drawn. Until the next is drawn there is none, so no key judges blindly."""

    def __init__(self, review: Review) -> None:
        self.review = review
        self.message = "Every key is saved at once."
        self.drawn: tuple[Case, Screen] | None = None
        self.focus: str | None = None  # the member to be judged alone
        self.page = 0
        self._stay = False  # whether the focus was picked out of the list, as an exception to the rest
        self._seen: dict[int | str, set[str]] = {}  # by case
        self._known = VerdictLog(review.store).categories()

    def draw(self, width: int, height: int) -> list[Line]:
        """All but the terminal's last two lines."""
        case, self.drawn = self.review.case(), None
        if width < SMALLEST[0] or height < SMALLEST[1]:
            return [[("", f"Enlarge to {SMALLEST[0]}x{SMALLEST[1]}.")]]
        if case is None:
            waiting = "Finding the next..." if self.review.updating else "Nothing more is waiting for a verdict."
            return [self._title("Review", width), [], [("", waiting)]]
        screen = lay_out(case, self.focus, self.page, width, height - 3)
        self.drawn = case, screen
        self._seen.setdefault(case.key, set()).update(screen.shown)
        title = f"Cluster {case.cluster}: {len(case.members):,} domains" if case.cluster else "A lone domain"
        return [self._title(title, width), *screen.lines]

    def judge(self, verdict: str, category: str | None = None) -> None:
        case, judgement = self._case, Judgement(verdict, category)
        if self.focus or case.cluster is None:
            self.review.judge_domain(case, domain := self.focus or case.domain, judgement, self._stay)
            self._done(f"Saved {verdict}: {domain}")
            return
        seen = self._seen[case.key]
        done = self.review.judge_cluster(case, judgement, seen)
        kept = f"; not {few(done.kept, 1)}" if done.kept else ""
        self._done(f"Saved {verdict}: cluster {case.cluster}, {len(seen):,} of {len(done.names):,} seen{kept}")

    def skip(self) -> None:
        self._done(f"Skipped {few(self.review.skip(self._case, self.focus, self._stay).names, 1)}")

    def undo(self) -> None:
        if self.review.saved:
            self._done(f"Undone: {few(self.review.undo().names, 1)}")
        else:
            self.message = "Nothing to undo in this review. For earlier work: domclust label undo"

    def toggle_domain(self) -> None:
        self.focus, self._stay = None if self.focus else self._case.domain, False

    def move(self, step: int) -> None:
        if listed := self.drawn and self.drawn[1].listed:
            place = listed.index(self.focus) + step if self.focus in listed else min(step, 0)
            self.focus, self._stay = listed[place % len(listed)], True

    def turn(self, step: int) -> None:
        self.page, self.focus, self._stay = self.page + step, None, False

    def categories(self) -> list[str]:
        """Those of the nearest malicious domains come first."""
        near = [each.category for each in self.drawn[0].nearest if each.verdict == "malicious"] if self.drawn else []
        every = dict.fromkeys([*near, *self._known, *CATEGORIES])
        return [name for name in every if name and name != "legitimate" and name.isprintable()]

    def remember(self, category: str) -> None:
        self._known.insert(0, category)

    @property
    def _case(self) -> Case:
        assert self.drawn is not None
        return self.drawn[0]

    def _done(self, message: str) -> None:
        self.message, self.drawn, self.page = message, None, self.page if self._stay else 0
        self.turn(0)

    def _title(self, title: str, width: int) -> Line:
        settled, total = self.review.outlook.settled, len(self.review.space.table)
        gain = "updating" if self.review.updating else f"{settled - self.review.settled_before:+,}"
        progress = f"{100 * settled // total}% settled: {settled:,} of {total:,} ({gain}) "
        room = width - len(progress)
        return [("class:title", cut(f" {title}", room - 1).ljust(room) + progress)]
