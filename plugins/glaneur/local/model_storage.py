"""Says where a known model is kept, and whether the machine has room for it."""

import os
import shutil
from importlib.util import find_spec
from pathlib import Path

from glaneur.errors import ModelUnavailableError
from glaneur.local.cores import usable_memory
from glaneur.local.inference.known import KNOWN, SMALLEST_MODEL
from glaneur.messages import Message

GB = 10**9
# Change it when a converted folder changes shape, so that the model is converted again.
FORMAT = "onnx1"


def bytes_to_download(model: str, cache: Path) -> int:
    if model not in KNOWN or is_installed(model, cache):
        return 0
    return max(0, sum(file.size for file in KNOWN[model].files) - _bytes_in(stored(model, cache, "source")))


def require_room(model: str, cache: Path) -> None:
    """Raise if the machine lacks the runtime or the memory for a model, or the disk to install it."""
    if model not in KNOWN:
        return
    if not find_spec("onnxruntime"):
        raise ModelUnavailableError(
            Message(
                "model_lacks_runtime",
                "ONNX Runtime is not installed, and none is built for a Mac with an Intel processor. Set "
                "GLANEUR_LLM_MODEL to a .gguf file, or set GLANEUR_LLM_URL.",
            )
        )
    if (memory := usable_memory() / GB) < KNOWN[model].memory_gb:
        raise ModelUnavailableError(
            Message(
                "model_lacks_memory",
                "{model} needs {needed:.1f} GB of memory, and there is {found:.1f} GB. Set GLANEUR_LLM_URL "
                "to a model elsewhere, or GLANEUR_LLM_MODEL to a smaller one, such as {smallest}.",
                model=model,
                needed=KNOWN[model].memory_gb,
                found=memory,
                smallest=SMALLEST_MODEL,
            )
        )
    if is_installed(model, cache):
        return
    needed = (
        KNOWN[model].disk_gb
        + (bytes_to_download(model, cache) - _bytes_in(stored(model, cache, "draft"))) / GB
    )
    folder = next(filter(os.path.exists, stored(model, cache, FORMAT).parents))
    if (free := shutil.disk_usage(folder).free / GB) < needed:
        raise ModelUnavailableError(
            Message(
                "model_lacks_disk",
                "{model} needs {needed:.1f} GB free in {path}, and there is {found:.1f} GB. Set "
                "GLANEUR_CACHE to another disk, GLANEUR_LLM_URL to a model elsewhere, or GLANEUR_LLM_MODEL "
                "to a smaller one, such as {smallest}.",
                model=model,
                needed=needed,
                path=cache,
                found=free,
                smallest=SMALLEST_MODEL,
            )
        )


def stored(model: str, cache: Path, ending: str) -> Path:
    return cache / "models" / f"{Path(model).name}-{KNOWN[model].revision[:8]}-{ending}"


def is_installed(model: str, cache: Path) -> bool:
    return os.access(stored(model, cache, FORMAT), os.F_OK)


def _bytes_in(folder: Path) -> int:
    try:
        return sum(file.stat().st_size for file in folder.iterdir())
    except OSError:
        return 0
