"""Rounds a matrix of weights to 4 or 8 bits, in the layout of ONNX Runtime's MatMulNBits."""

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

BLOCK = 32
ROWS_AT_ONCE = 64
# A block's largest weight is tried on each of these levels. Clipping it a little often suits the others.
STRETCHES = {4: (-8.0, -7.4, -8.6, 7.0), 8: (127.0,)}


def quantise(weights: NDArray[np.generic], bits: int) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """Return the packed levels and the scale of each block. No zero point: ARM's fast kernels take none."""
    parts = [
        _rounded(weights[row : row + ROWS_AT_ONCE].astype(np.float32).reshape(-1, BLOCK), bits)
        for row in range(0, len(weights), ROWS_AT_ONCE)
    ]
    levels, scales = (np.concatenate(pieces) for pieces in zip(*parts, strict=True))
    packed = levels[:, 0::2] | levels[:, 1::2] << 4 if bits == 4 else levels
    return packed.reshape(len(weights), -1, BLOCK * bits // 8), scales.reshape(len(weights), -1)


def _rounded(blocks: NDArray[np.float32], bits: int) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    half = 2 ** (bits - 1)
    peaks = np.take_along_axis(blocks, np.abs(blocks).argmax(axis=1)[:, None], axis=1)
    units = blocks / np.where(peaks == 0, 1, peaks)
    tried = np.clip(np.rint(units * np.array(STRETCHES[bits], np.float32)[:, None, None]), -half, half - 1)
    overlaps = np.einsum("tbw,bw->tb", tried, blocks)
    scales = overlaps / np.maximum(np.einsum("tbw,tbw->tb", tried, tried), 1)
    best = (overlaps * scales).argmax(axis=0), np.arange(len(blocks))
    # Those kernels keep scales as bfloat16. Rounding them here gives every processor the same weights.
    return (tried[best] + half).astype(np.uint8), scales[best].astype(ml_dtypes.bfloat16).astype(np.float32)
