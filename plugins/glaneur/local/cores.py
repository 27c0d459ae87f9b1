"""Counts the cores that this process can keep busy, and the memory that it can fill."""

import os
from contextlib import suppress
from pathlib import Path

import psutil


def usable_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """Count physical cores within our affinity and quota: a container sees all those of its host."""
    limits = [psutil.cpu_count(logical=False) or os.cpu_count() or 1]
    if hasattr(os, "sched_getaffinity"):
        limits.append(len(os.sched_getaffinity(0)))
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):  # no limit is written "max" in the first, and -1 in the second
            quota, period = (int(word) for file in files for word in (cgroup / file).read_text().split())
            if quota > 0:
                limits.append(max(1, quota // period))
    return min(limits)


def usable_memory(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """Return the bytes of memory that the machine has, or our container's limit if that is lower."""
    limits = [psutil.virtual_memory().total]
    for file in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):  # no limit is written "max"
            limits.append(int((cgroup / file).read_text()))
    return min(limits)
