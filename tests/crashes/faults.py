"""What can befall a worker that has stopped at its chosen point. Each fault ends with the worker gone."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil

from glaneur.local.services import ensure
from glaneur.local.state import load

PATIENCE = 600
VOLUME = "900m"
"""The S3 server keeps 256 MiB free."""


@contextmanager
def small_volume(folder):
    """Yield whether the folder is now a volume of its own, which takes root."""
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", f"size={VOLUME}", "tmpfs", folder]
    mounted = bool(shutil.which("mount")) and subprocess.run(mount, capture_output=True).returncode == 0
    try:
        yield mounted
    finally:
        if mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)


def resume(worker):
    os.kill(worker.pid, signal.SIGCONT)


def kill(ordeal, worker, delay):
    if delay:
        resume(worker)
        time.sleep(delay)
    with suppress(ProcessLookupError):
        os.killpg(worker.pid, signal.SIGKILL)


def _crash(name):
    def fault(ordeal, worker, delay):
        leaders = [process.find() for process in load(ordeal.servers.home, name).processes]
        family = [one for leader in leaders for one in (leader, *leader.children(recursive=True))]
        if delay:
            resume(worker)
            time.sleep(delay)
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        resume(worker)
        time.sleep(ordeal.random.uniform(0.2, 2))
        ensure(ordeal.servers, "postgres", "s3")

    return fault


def model(ordeal, worker, delay):
    ordeal.model.__exit__()
    resume(worker)
    time.sleep(ordeal.random.uniform(0.2, 8))
    ordeal.model.restart()


def full_disk(ordeal, worker, delay):
    ballast = ordeal.volume / "ballast"
    with ballast.open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(ordeal.volume).free)
    resume(worker)
    with suppress(subprocess.TimeoutExpired):
        worker.wait(ordeal.random.uniform(2, 10))
    ballast.unlink()
    ensure(ordeal.servers, "postgres", "s3")


def twice(ordeal, worker, delay):
    second = ordeal.start(ordeal.subject, until=ordeal.until)
    time.sleep(ordeal.random.uniform(0.5, 3))
    resume(worker)
    second.wait(PATIENCE)


FAULTS = {
    "kill": kill,
    "postgres": _crash("postgres"),
    "s3": _crash("s3"),
    "model": model,
    "full disk": full_disk,
    "twice": twice,
}
