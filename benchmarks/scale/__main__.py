"""Time every command as a whole process, with its peak memory, and the peers beside it.

Example: python -m benchmarks.scale 100k 2M zat --cache /tmp/domclust-logs
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.scale import clusters, commands, daily, network, pipeline
from benchmarks.scale.bench import Bench

PARTS = {
    **{name: partial(commands.compare, name=name) for name in commands.CASES},
    "zat": pipeline.compare,
    "network": network.compare,
    "clusters": clusters.compare,
    "daily": daily.compare,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"all by default: {' '.join(PARTS)}")
    parser.add_argument("--cache", type=Path, help="keep the generated logs in this folder (about 25 GB for all parts)")
    parser.add_argument("--shrink", type=int, default=1, metavar="N", help="divide every size by N, to try it out")
    parser.add_argument("--only", default="", metavar="PATTERN", help="time only the commands that match, and `run`")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the stores in this new folder, to profile them")
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"there is no part {min(unknown)}")
    for name in options.parts or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            (work := (options.keep or Path(scratch)) / name).mkdir(parents=True)
            PARTS[name](Bench(options.cache or work, work, options.shrink, options.only))


if __name__ == "__main__":
    main()
