"""What the store holds. This reads only SQLite, so that it answers at once."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from typing import Any

from domclust.store import parts
from domclust.store.alerts import last_alert
from domclust.store.models import current_model, model_facts
from domclust.store.store import Store
from domclust.store.verdicts import VerdictLog
from domclust.verdicts.kinds import VERDICTS


def status(store: Store, stale_hours: float | None = None) -> dict[str, Any]:
    """The counts of traffic include what the ignore lists hide. `verdicts` counts names that people have judged."""
    oldest = datetime.now(UTC) - timedelta(hours=store.settings.stale_hours if stale_hours is None else stale_hours)
    model, last_run = current_model(store), store.get("last_run")
    judged = VerdictLog(store).live_rows(("name", "source", "verdict"))
    by_name = {name: verdict for source in ("cluster", "analyst") for name, by, verdict in judged if by == source}
    verdicts = Counter(by_name.values())
    return {
        **parts.counts(store),
        "model": model,
        "trained_at": model and model_facts(store, model)["trained_at"],
        "verdicts": {verdict: verdicts[verdict] for verdict in VERDICTS},
        "last_run": last_run and {"time": datetime.fromisoformat(last_run["time"]), **last_run["found"]},
        "last_alert": last_alert(store),
        "sources": [source | {"stale": source["arrived"] < oldest} for source in parts.sources(store)],
    }
