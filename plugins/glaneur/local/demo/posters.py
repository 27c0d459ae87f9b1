"""Draws a poster for each show: a sun over two hills, in colours of its own."""

import colorsys
import hashlib
import math
import struct
import zlib

WIDTH, HEIGHT = 200, 280


def poster(slug: str) -> bytes:
    hue, across, phase = (byte / 255 for byte in hashlib.sha256(slug.encode()).digest()[:3])
    shades = ((hue, 0.84, 0.45), (hue + 0.45, 0.6, 0.7), (hue, 0.48, 0.35), (hue, 0.27, 0.4))
    palette = bytes(round(255 * part) for shade in shades for part in colorsys.hls_to_rgb(*shade))
    far = [175 + 18 * math.sin(x / 45 + 6 * phase) for x in range(WIDTH)]
    near = [222 + 14 * math.sin(x / 60 + 9 * across) for x in range(WIDTH)]

    def shade(x: int, y: int) -> int:
        if y > far[x]:
            return 3 if y > near[x] else 2
        return math.hypot(x - 60 - 80 * across, y - 95) < 42

    rows = b"".join(bytes((0, *(shade(x, y) for x in range(WIDTH)))) for y in range(HEIGHT))
    header = struct.pack(">IIBBBBB", WIDTH, HEIGHT, 8, 3, 0, 0, 0)
    chunks = (b"IHDR" + header, b"PLTE" + palette, b"IDAT" + zlib.compress(rows), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
