"""Puts the pieces of text that OCR found into lines, in the order in which a person reads them."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from glaneur.capture.typeset import Sized

SAME_SIZE = 0.8
"""A box is taller for an accent or a descender, so heights this close are one size of letters."""
LINES_OF_A_COLUMN = 4
LINE_OF_PROSE = 25


class Box(NamedTuple):
    text: str
    left: float
    top: float
    right: float
    bottom: float
    size: float


def in_reading_order(boxes: Sequence[Box]) -> list[Sized]:
    """Return the lines: column by column where prose is set in columns, and else row by row."""
    rows = _lines(sorted(boxes, key=lambda box: box.top + box.bottom))
    texts = [" ".join(box.text for box in row) for row in rows]
    # A day's number is often the largest thing on a poster, and is no heading.
    heights = [
        max(row, key=lambda box: len(box.text)).size if sum(map(str.isalpha, text)) > 2 else 0
        for row, text in zip(rows, texts, strict=True)
    ]
    sizes: dict[float, float] = {}
    size = float("inf")
    for height in sorted(heights, reverse=True):
        sizes[height] = size = height if height < SAME_SIZE * size else size
    return [(text, sizes[height]) for text, height in zip(texts, heights, strict=True)]


def _lines(boxes: Sequence[Box]) -> list[list[Box]]:
    if not boxes:
        return []
    left, right = min(box.left for box in boxes), max(box.right for box in boxes)
    gutters = (left + (right - left) * percent / 100 for percent in range(25, 76))
    gutter = min(gutters, key=lambda at: sum(box.left < at < box.right for box in boxes))
    lines: list[list[Box]] = []
    plain: list[Box] = []
    # A title across the gutter ends the columns above it.
    for _, grouped in groupby(boxes, lambda box: box.left < gutter < box.right):
        band = list(grouped)
        sides = [box for box in band if box.right <= gutter], [box for box in band if box.left >= gutter]
        if all(map(_is_column, sides)):
            lines += [*_rows(plain), *_lines(sides[0]), *_lines(sides[1])]
            plain = []
        else:
            plain += band
    return lines + _rows(plain)


def _is_column(boxes: Sequence[Box]) -> bool:
    """Say whether it is prose. Short pieces, such as dates, belong with what stands beside them."""
    return sum(len(box.text) >= LINE_OF_PROSE for box in boxes) >= max(LINES_OF_A_COLUMN, len(boxes) / 2)


def _rows(boxes: Sequence[Box]) -> list[list[Box]]:
    rows: list[list[Box]] = []
    for box in boxes:
        if rows and _side_by_side(rows[-1][-1], box):
            rows[-1].append(box)
        else:
            rows.append([box])
    return [sorted(row, key=lambda box: box.left) for row in rows]


def _side_by_side(one: Box, other: Box) -> bool:
    shared_height = min(one.bottom, other.bottom) - max(one.top, other.top)
    shared_width = min(one.right, other.right) - max(one.left, other.left)
    lower = min(one.bottom - one.top, other.bottom - other.top)
    return shared_height > lower / 2 and shared_width < min(one.size, other.size)
