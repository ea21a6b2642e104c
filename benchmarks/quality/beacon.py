"""Where a TLS beacon of one client, planted in `web`, ranks in the order by suspicion.

python -m benchmarks.quality.beacon
"""

import numpy as np

from benchmarks.quality.corpora import corpus, store_of
from benchmarks.timing import header, row
from domclust.steps.queue import next_domains
from domclust.steps.train import train

BEACONS = ((30, 0.1, 12), (60, 0.2, 100), (300, 0.5, 40), (900, 0.3, 12), (1800, 0.5, 20))  # seconds, jitter, calls


def main() -> None:
    web, rng, planted = corpus("web"), np.random.default_rng(0), []
    for number, (period, jitter, calls) in enumerate(BEACONS):
        like = web.requests[rng.integers(len(web.requests))]
        times = like["time"] + (period * rng.uniform(1 - jitter, 1 + jitter, calls)).cumsum()
        call = {
            "client": like["client"],
            "url": f"https://planted{number}.example/",
            "bytes_up": 600,
            "bytes_down": 900,
        }
        planted += [call | {"time": round(time, 3)} for time in times]
    train(store := store_of(web.requests + planted, web.columns))
    order = next_domains(store, 3000, "suspicion")["domain"].to_list()
    header("period, seconds", "jitter", "calls", f"rank of {len(order):,}, the other planted ones included")
    for number, beacon in enumerate(BEACONS):
        row(*beacon, 1 + order.index(f"planted{number}.example"))


if __name__ == "__main__":
    main()
