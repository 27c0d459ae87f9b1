"""Keeps out of memory what a loaded model does not use."""

import ctypes
import math
import mmap
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from numpy.typing import NDArray


def untouched_zeros(shape: list[int]) -> NDArray[np.float32]:
    """Return zeros that take memory only as they are written. numpy's own would ask for huge pages."""
    pages = mmap.mmap(-1, 4 * math.prod(shape), mmap.MAP_PRIVATE)
    if sys.platform == "linux":
        with suppress(OSError):  # from a kernel that has no huge pages
            pages.madvise(mmap.MADV_NOHUGEPAGE)
    return np.frombuffer(pages, np.float32).reshape(shape)


def release_after_loading(weights: Path) -> None:
    """Give back the pages of a mapped file, and the heap's free ones.

    ONNX Runtime rearranges the weights in memory of its own, but leaves their scales mapped. A page that it
    does still use is read again.
    """
    if sys.platform != "linux":
        return
    libc, path = ctypes.CDLL(None), str(weights.resolve())
    for mapping in psutil.Process().memory_maps(grouped=False):
        if mapping.path == path and not (mapping.anonymous or mapping.swap):
            start, end = (int(address, 16) for address in mapping.addr.split("-"))
            libc.madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), mmap.MADV_DONTNEED)
    if hasattr(libc, "malloc_trim"):
        libc.malloc_trim(0)
