"""A quick set of the faults that `python -m tests.crashes.ordeal` deals by the hundred."""

from tests.crashes.faults import NEED_A_VOLUME
from tests.crashes.ordeal import open_ordeal

QUICK = [
    ("kill", "list"),
    ("s3", "fetch"),
    ("twice", "capture"),
    ("model", "extract"),
    ("full disk", "fetch"),
    ("kill", "alerts"),
    ("postgres", "commit"),
]


def test_one_ordinary_run_mends_whatever_the_faults_left(tmp_path):
    with open_ordeal(tmp_path, seed=1) as ordeal:
        for fault, stage in QUICK:
            if fault not in NEED_A_VOLUME or ordeal.has_volume:
                ordeal.strike(fault, stage)
        ordeal.recover_and_verify()
