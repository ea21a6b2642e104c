"""A sitting over the review queue. Each action is saved at once, and a thread brings the queue up to date."""

from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from domclust.steps import history, labels
from domclust.steps.cases import Case, describe_cases, with_verdicts
from domclust.steps.labels import Judgement, Recorded
from domclust.steps.observer import SILENT, Observer
from domclust.steps.propagate import propagate
from domclust.steps.queue import next_domains
from domclust.steps.space import current_space
from domclust.store.store import Store

AHEAD = 20  # cases kept ready


@dataclass(frozen=True)
class Outlook:
    actions: int  # how many of the sitting's actions it takes into account
    settled: int
    cases: list[Case]


class Review:
    def __init__(self, store: Store, order: str = "settles", observer: Observer = SILENT) -> None:
        self.store, self.order = store, order
        self.space = current_space(store, observer)
        self.on_update: Callable[[], None] = lambda: None  # called from the thread
        self.saved: list[tuple[Case, Recorded]] = []  # what `undo` can take back
        self._touched: list[int | str] = []  # the key of the case of each action
        self._described: dict[str, Case] = {}
        self._case: Case | None = None
        self._failure: BaseException | None = None
        self._thread = ThreadPoolExecutor(1)
        self.outlook = self._look(store)
        self.settled_before = self.outlook.settled

    @property
    def updating(self) -> bool:
        return self.outlook.actions < len(self._touched)

    def case(self) -> Case | None:
        """The same one until it is dealt with. None if the queue is empty, or used up and `updating`."""
        if self._failure:
            raise self._failure
        if self._case is None:
            outlook = self.outlook
            stale = self._touched[outlook.actions :]
            self._case = next((case for case in outlook.cases if case.key not in stale), None)
        return self._case

    def judge_cluster(self, case: Case, judgement: Judgement, shown: Collection[str]) -> Recorded:
        assert case.cluster is not None
        return self._save(case, labels.judge_cluster(self.store, case.cluster, case.members, judgement, shown))

    def judge_domain(self, case: Case, domain: str, judgement: Judgement, stay: bool = False) -> Recorded:
        """With `stay` the domain is an exception, and the case remains while it has members without a verdict."""
        rest = replace(case, judged=case.judged | {domain: judgement.verdict})
        stay &= len(rest.judged) < len(case.members)
        return self._save(case, labels.set_verdicts(self.store, [domain], judgement), rest if stay else None)

    def skip(self, case: Case, domain: str | None = None, stay: bool = False) -> Recorded:
        """One member, or all that have no verdict."""
        names = [domain] if domain else [name for name in case.members if name not in case.judged]
        return self._save(case, labels.skip(self.store, names), case if stay else None)

    def undo(self) -> Recorded:
        """Take back this sitting's last action, and return to its case."""
        case, recorded = self.saved.pop()
        history.undo(self.store, recorded.batch)
        self._move(case, case)
        return recorded

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _save(self, case: Case, recorded: Recorded, then: Case | None = None) -> Recorded:
        self.saved.append((case, recorded))
        self._move(case, then)
        return recorded

    def _move(self, case: Case, then: Case | None) -> None:
        self._touched.append(case.key)
        self._case = then
        self._thread.submit(self._update)

    def _update(self) -> None:
        if self.updating:  # otherwise an earlier update saw this action too
            try:
                self.outlook = self._look(Store(self.store.root))  # a connection belongs to one thread
            except Exception as error:
                self._failure = error
            self.on_update()

    def _look(self, store: Store) -> Outlook:
        actions = len(self._touched)
        verdicts = propagate(store, space=self.space)
        queue = next_domains(store, AHEAD, self.order, space=self.space, verdicts=verdicts)
        reasons = dict(queue.select("domain", "reason").iter_rows())
        self._described |= describe_cases(store, self.space, [name for name in reasons if name not in self._described])
        cases = [replace(self._described[name], reason=reason) for name, reason in reasons.items()]
        return Outlook(actions, verdicts["verdict"].count(), with_verdicts(cases, self.space, verdicts))
