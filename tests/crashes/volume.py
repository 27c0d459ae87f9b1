"""A small filesystem of its own, which can be filled, or lose what a power cut would."""

import fcntl
import os
import struct
import subprocess
import time
from contextlib import contextmanager, suppress

SIZE = 1_000_000_000
"""The S3 server keeps 256 MiB free."""
LOOP_MAJOR = 7
EXT4_IOC_SHUTDOWN, WITHOUT_FLUSH = 0x8004587D, 2


@contextmanager
def small_volume(folder):
    """Yield whether the folder is now a volume of its own, which takes root."""
    folder.mkdir()
    image = folder.with_suffix(".img")
    with image.open("wb") as file:
        file.truncate(SIZE)
    with suppress(OSError, subprocess.CalledProcessError):
        subprocess.run(["mkfs.ext4", "-q", "-m0", image], check=True, capture_output=True)
        _mount(folder)
    try:
        yield folder.is_mount()
    finally:
        if folder.is_mount():
            subprocess.run(["umount", "--lazy", folder], check=True)
        image.unlink()


def lose_unflushed(folder):
    """Shut the volume down and mount it again. Whatever used it must have been killed."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        # On a plain folder, this would stop the machine's own filesystem.
        if not folder.is_mount() or os.major(os.fstat(descriptor).st_dev) != LOOP_MAJOR:
            raise ValueError(f"{folder} is not a volume that `small_volume` made.")
        fcntl.ioctl(descriptor, EXT4_IOC_SHUTDOWN, struct.pack("I", WITHOUT_FLUSH))
    finally:
        os.close(descriptor)
    deadline = time.monotonic() + 30
    # The children of a killed process take a moment to let go of their files.
    while subprocess.run(
        ["umount", folder], capture_output=True, check=time.monotonic() > deadline
    ).returncode:
        time.sleep(0.1)
    _mount(folder)


def _mount(folder):
    # What has reached the image outlives the cut, so the machine's own disk need not be flushed.
    mount = ["mount", "-o", "loop,nobarrier", folder.with_suffix(".img"), folder]
    subprocess.run(mount, check=True, capture_output=True)
