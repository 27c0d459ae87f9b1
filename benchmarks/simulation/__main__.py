"""Simulates 25 sites over 120 nights for each seed, and scores the alerts.

usage: python -m benchmarks.simulation SEED... [--mistakes]
"""

import argparse
import tempfile
import time
from pathlib import Path

from glaneur.local.services import ensure, stop
from glaneur.settings import Settings
from glaneur.store.workspace import Workspace

from .nights import Night, simulate
from .scoring import mistakes, report


def season(seed: int) -> list[Night]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Given here, the user's own services and limits are not read from the environment.
        settings = Settings.model_construct(
            home=folder / "home", connectors=folder, datasets=folder / "datasets"
        )
        try:
            return list(simulate(Workspace.from_settings(ensure(settings, "postgres")), seed))
        finally:
            stop(settings)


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
