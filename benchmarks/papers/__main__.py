"""python -m benchmarks.papers [STUDY...]"""

import sys

from benchmarks.papers import SHARED, peers, report, thesis

STUDIES = {
    "bags": thesis.bags,
    "loss-sweeps": thesis.sweeps,
    "balance": thesis.balance,
    "table": report.table,
    "em-sweeps": report.sweeps,
    "label-model": peers.label_model,
    "em-speed": peers.em_speed,
}

if not SHARED.is_dir():
    sys.exit(f"The public data is not at {SHARED}.")
if not set(sys.argv[1:]) <= set(STUDIES):
    sys.exit(f"The studies are: {', '.join(STUDIES)}.")
for name in sys.argv[1:] or STUDIES:
    STUDIES[name]()
