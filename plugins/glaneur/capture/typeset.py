"""Makes a capture of lines that have a size and no markup. The largest letters are its heading."""

from collections import Counter
from collections.abc import Sequence

from glaneur.capture.abridge import abridge
from glaneur.capture.content import Capture
from glaneur.capture.words import tidy

FULL_LINE = 60

Sized = tuple[str, float]
"""A line, and the size of its letters."""


def capture_lines(url: str, set_lines: Sequence[Sized], scanned: bool) -> Capture:
    """Capture one line or more."""
    lines = unwrapped(set_lines)
    letters: Counter[float] = Counter()
    for text, size in lines:
        letters[size] += len(text)
    body, usual = [text for text, _ in lines], letters.most_common(1)[0][0]
    heading = max(range(len(lines)), key=lambda row: lines[row][1])
    return Capture(
        url=tidy(url),
        text=abridge(body, heading),
        heading=body[heading],
        subheadings={text: -round(size) for text, size in lines if size > usual and text != body[heading]},
        body="\n".join(body),
        scanned=scanned,
    )


def unwrapped(lines: Sequence[Sized]) -> list[Sized]:
    """Join the lines of one paragraph, and those of a title that is set on several."""
    largest = max((size for _, size in lines), default=0)
    is_title = sum(size == largest for _, size in lines) <= min(3, len(lines) / 2)
    blocks: list[tuple[list[str], float]] = []
    length = 0
    for text, size in lines:
        runs_on = length > FULL_LINE and text[0].islower()
        if blocks and size == blocks[-1][1] and (runs_on or (is_title and size == largest)):
            blocks[-1][0].append(text)
            length += 1 + len(text)
        else:
            blocks.append(([text], size))
            length = len(text)
    return [(" ".join(texts), size) for texts, size in blocks]
