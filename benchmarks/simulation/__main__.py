"""Simulates 25 sites over 120 nights for each seed, and scores the alerts.

usage: python -m benchmarks.simulation SEED... [--mistakes]
"""

import argparse
import time

from .nights import Night, simulate
from .scheduler import scratch_workspace
from .scoring import mistakes, report


def season(seed: int) -> list[Night]:
    with scratch_workspace() as workspace:
        return list(simulate(workspace, seed))


def main() -> None:
    parser = argparse.ArgumentParser(description="Simulates 25 sites over 120 nights for each seed.")
    parser.add_argument("seeds", type=int, nargs="+", metavar="SEED")
    parser.add_argument("--mistakes", action="store_true", help="list each false alert and each miss")
    options = parser.parse_args()
    seasons = [season(seed) for seed in options.seeds]
    print(*report(seasons), *(mistakes(seasons) if options.mistakes else ()), sep="\n")
    print(f"{time.process_time():.0f} s of CPU, not counting Postgres.")


if __name__ == "__main__":
    main()
