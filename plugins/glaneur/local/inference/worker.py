"""The process that holds a model: it answers each line of JSON on its input with one on its output."""

import json
import os
import signal
import sys
from dataclasses import asdict
from pathlib import Path

from glaneur.local.cores import usable_cores
from glaneur.local.inference.generation import Generator
from glaneur.local.inference.known import KNOWN


def main(model: str, folder: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # What a library prints goes to the log, and is not taken for an answer.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    generator = Generator(Path(folder), KNOWN[model].chat, usable_cores())
    for line in sys.stdin:
        try:
            answer = asdict(generator.reply(**json.loads(line)))
        except ValueError as error:
            answer = {"refusal": str(error)}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
