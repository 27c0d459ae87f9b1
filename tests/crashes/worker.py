"""`glaneur`, made to stop itself at one statement or S3 call of one stage, so that a fault can strike there.

python worker.py STAGE POINT TALLY_FILE ARGUMENTS...
"""

import atexit
import json
import os
import signal
import sys
import threading
from collections import Counter
from pathlib import Path

import psycopg

from glaneur.cli import main
from glaneur.store.blobs import Blobs

# A stage is known by a function, or else a file, on the stack.
MARKS = {
    "pipeline/list.py": "list",
    "fetch_images": "images",
    "pipeline/fetch.py": "fetch",
    "pipeline/capture.py": "capture",
    "pipeline/extract.py": "extract",
    "pipeline/check.py": "check",
    "pipeline/normalise.py": "normalise",
    "publish/commit.py": "commit",
    "publish/feeds.py": "feeds",
    "publish/delivery.py": "webhooks",
    "alerts/watch.py": "alerts",
}


def current_stage():
    frame, seen = sys._getframe(), set()
    while frame := frame.f_back:
        seen |= {frame.f_code.co_name, "/".join(frame.f_code.co_filename.split("/")[-2:])}
    return next((stage for mark, stage in MARKS.items() if mark in seen), None)


def run(stage, point, tally_file, *arguments):
    tally, lock = Counter(), threading.Lock()

    def count():
        with lock:
            here = current_stage()
            tally[here] += 1
            if here == stage and tally[here] == int(point):
                os.kill(os.getpid(), signal.SIGSTOP)

    def counted(function):
        def call(*args, **kwargs):
            count()
            result = function(*args, **kwargs)
            count()
            return result

        return call

    psycopg.Cursor.execute = counted(psycopg.Cursor.execute)
    for name in ("put", "get", "replace"):
        setattr(Blobs, name, counted(getattr(Blobs, name)))
    atexit.register(lambda: Path(tally_file).write_text(json.dumps(tally)))
    main(arguments)


if __name__ == "__main__":
    run(*sys.argv[1:])
