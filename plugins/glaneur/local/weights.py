"""Finds the embedded model's file. The first time, it is downloaded and converted."""

import os
import shutil
from pathlib import Path

from glaneur.errors import InputError, ModelUnavailableError, first_line
from glaneur.local.service import Say
from glaneur.messages import Message
from glaneur.settings import NO_TELEMETRY, Settings

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

REVISIONS = {
    "HuggingFaceTB/SmolLM2-135M-Instruct": "12fd25f77366fa6b3b4b768ec3050bf629380bac",
    "HuggingFaceTB/SmolLM2-360M-Instruct": "a10cc1512eabd3dde888204e902eca88bddb4951",
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": "31b70e2e869a7173562077fd711b654946d38674",
}


def chosen_model(settings: Settings) -> str:
    """Return the name of a known repository, or the absolute path of a GGUF file."""
    model = settings.llm_model or DEFAULT_MODEL
    if model in REVISIONS:
        return model
    path = Path(model).expanduser().absolute()
    if path.suffix == ".gguf" and path.is_file():
        return str(path)
    raise InputError(
        Message(
            "unknown_model",
            "GLANEUR_LLM_MODEL: {model} is neither a .gguf file nor one of {known}. For a model "
            "on your own server, set GLANEUR_LLM_URL too.",
            model=model,
            known=list(REVISIONS),
        )
    )


def model_file(settings: Settings, say: Say) -> Path:
    model = chosen_model(settings)
    if model not in REVISIONS:
        return Path(model)
    target = settings.cache / "models" / f"{Path(model).name}-{REVISIONS[model][:8]}-Q8_0.gguf"
    if not target.exists():
        from filelock import FileLock

        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):
            if not target.exists():
                _download_and_convert(model, target, say)
    return target


def _download_and_convert(model: str, target: Path, say: Say) -> None:
    os.environ.update(NO_TELEMETRY)  # the hub's client reads it on import
    from huggingface_hub import hf_hub_download

    from glaneur.local.model_conversion import SOURCE_FILES, convert

    source = target.with_suffix(".download")
    say(f"Downloading {model} from Hugging Face, this time only")
    try:
        for name in SOURCE_FILES:
            hf_hub_download(model, name, revision=REVISIONS[model], local_dir=source)
    except Exception as error:  # the client lets through the errors of several transports
        raise ModelUnavailableError(
            Message(
                "model_download_failed",
                "Cannot download {model} ({cause}). Try again, set GLANEUR_LLM_MODEL to a .gguf file, "
                "or set GLANEUR_LLM_URL.",
                model=model,
                cause=first_line(error).rstrip("."),
            )
        ) from error
    say(f"Converting {model}")
    draft = source / target.name
    convert(source, draft)
    with draft.open("rb") as written:
        os.fsync(written.fileno())
    draft.replace(target)
    shutil.rmtree(source)
