"""Capture a picture, such as a poster or a photograph of one, by OCR."""

import warnings
from io import BytesIO

from PIL import Image, ImageOps, UnidentifiedImageError

from glaneur.capture.content import Capture, Raw
from glaneur.capture.markup import absolute
from glaneur.capture.ocr import LONGEST_SIDE, ONE_AT_A_TIME, read_pictures
from glaneur.capture.typeset import Sized, capture_lines
from glaneur.errors import CaptureError, first_line
from glaneur.messages import Message

FORMATS = ("PNG", "JPEG", "WEBP")
MOST_MEGAPIXELS = 50
BACKDROP = "silver"
"""Behind what is transparent: both black and white letters show on it."""

# Our own limit is lower, and gives an error.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def capture_image(raw: Raw) -> Capture:
    if not (lines := read_image(raw.body)):
        raise CaptureError(Message("picture_without_text", "No text could be read in the picture."))
    images = [raw.url] if absolute(raw.url, "") else []
    return capture_lines(raw.url, lines, scanned=True).model_copy(update={"images": images})


def read_image(body: bytes) -> list[Sized]:
    with ONE_AT_A_TIME:
        return read_pictures([_upright(body)])[0]


def check_pixels(width: int, height: int) -> None:
    if width * height > MOST_MEGAPIXELS * 10**6:
        raise _too_large()


def _too_large() -> CaptureError:
    return CaptureError(
        Message(
            "picture_too_large",
            "The picture has more than {limit} million pixels, the most that is read.",
            limit=MOST_MEGAPIXELS,
        )
    )


def _upright(body: bytes) -> Image.Image:
    try:
        with Image.open(BytesIO(body), formats=FORMATS) as opened:
            check_pixels(*opened.size)
            opened.draft("RGB", (LONGEST_SIDE, LONGEST_SIDE))
            ImageOps.exif_transpose(opened, in_place=True)
            picture = opened.convert("RGBA")
        picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    except CaptureError:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise _too_large() from None
    except UnidentifiedImageError:
        raise CaptureError(
            Message("picture_unknown", "The picture is damaged, or is not a PNG, JPEG or WebP.")
        ) from None
    except Exception as error:  # on a damaged file, Pillow raises all kinds of built-in errors
        raise CaptureError(
            Message("picture_damaged", "The picture is damaged: {cause}", cause=first_line(error))
        ) from None
    return Image.alpha_composite(Image.new("RGBA", picture.size, BACKDROP), picture).convert("RGB")
