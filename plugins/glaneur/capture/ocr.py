"""Reads the words in a picture, with RapidOCR and the models that its package holds."""

import math
import os
import threading
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

from PIL import Image

from glaneur.capture.reading_order import Box, in_reading_order
from glaneur.capture.typeset import Sized
from glaneur.capture.words import tidy
from glaneur.errors import ServiceError, first_line
from glaneur.messages import Message
from glaneur.settings import NO_TELEMETRY

LONGEST_SIDE = 2000
SIDE_SEARCHED = 1280
"""Lines are looked for at this size, which bounds the memory, and read at the full one."""
SHORTEST_SIDE = 320
# Named, since RapidOCR would download a model that it misses.
MODELS = {
    "Det": "PP-OCRv6_det_small.onnx",
    "Cls": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
    "Rec": "PP-OCRv6_rec_small.onnx",
}
# Sites run side by side, and one picture already takes every core. PDFium is for one thread too.
ONE_AT_A_TIME = threading.Lock()


def read_pictures(pictures: Iterable[Image.Image]) -> list[list[Sized]]:
    """Return each RGB picture's lines, sized in pixels. The caller holds `ONE_AT_A_TIME`."""
    engine = _engine()
    return [in_reading_order(_boxes(engine(_padded(picture)))) for picture in pictures]


def _engine() -> Any:
    """Load the models for one document, so that they hold no memory in between."""
    os.environ.update(NO_TELEMETRY)
    try:
        from rapidocr import RapidOCR

        folder = files("rapidocr") / "models"
        for name in MODELS.values():
            folder.joinpath(name).open("rb").close()
    except (ImportError, OSError) as error:
        raise ServiceError(
            Message("ocr_missing", "RapidOCR cannot be loaded: {cause}", cause=first_line(error))
        ) from error
    paths = {f"{step}.model_path": str(folder / name) for step, name in MODELS.items()}
    sizes = {
        "Global.max_side_len": LONGEST_SIDE,
        "Det.limit_type": "max",
        "Det.limit_side_len": SIDE_SEARCHED,
    }
    return RapidOCR(params={"Global.log_level": "critical", **paths, **sizes})


def _padded(picture: Image.Image) -> Image.Image:
    """Give a strip a margin, or RapidOCR would enlarge it without bound."""
    sheet = Image.new("RGB", (max(picture.width, SHORTEST_SIDE), max(picture.height, SHORTEST_SIDE)), "white")
    sheet.paste(picture)
    return sheet


def _boxes(found: Any) -> list[Box]:
    boxes = []
    for text, corners in zip(found.txts, found.boxes.tolist(), strict=True) if found.txts else ():
        across, down = zip(*corners, strict=True)
        size = min(math.dist(corners[0], corners[1]), math.dist(corners[0], corners[3]))
        if any(map(str.isalnum, text)) or text.strip() in ("€", "$", "£"):
            boxes.append(Box(tidy(text), min(across), min(down), max(across), max(down), size))
    return boxes
