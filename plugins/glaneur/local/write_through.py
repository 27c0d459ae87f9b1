"""Has Linux put each write to a folder on the disk before it returns, as `chattr -R +S` does.

SeaweedFS has no setting for this: its `fsync` rule leaves out the filer's LevelDB, which names the objects.

usage: python -m glaneur.local.write_through FOLDER
"""

import fcntl
import os
import struct
import sys
from pathlib import Path
from tempfile import TemporaryFile

GET_FLAGS, SET_FLAGS, SYNCHRONOUS = 0x80086601, 0x40086602, 0x8
POWER_CUT_WARNING = "A power cut can lose what the S3 server has just stored: keep {folder} on ext4 or XFS."


def write_through(folder: Path) -> bool:
    """Mark a folder for synchronous writes, and return whether new files inherit the mark."""
    if sys.platform != "linux":
        return False
    try:
        for path in (folder, *folder.rglob("*")):
            _mark(path)
        # Btrfs takes the mark, and does not hand it down.
        with TemporaryFile(dir=folder) as new_file:
            return bool(_flags(new_file.fileno()) & SYNCHRONOUS)
    except OSError:
        return False


def _mark(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        if not (flags := _flags(descriptor)) & SYNCHRONOUS:
            fcntl.ioctl(descriptor, SET_FLAGS, struct.pack("l", flags | SYNCHRONOUS))
            os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _flags(descriptor: int) -> int:
    return int(struct.unpack("l", fcntl.ioctl(descriptor, GET_FLAGS, struct.pack("l", 0)))[0])


if __name__ == "__main__":
    if not write_through(Path(sys.argv[1])):
        print(POWER_CUT_WARNING.format(folder=sys.argv[1]), file=sys.stderr)
