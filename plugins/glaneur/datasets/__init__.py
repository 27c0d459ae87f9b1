"""Finds a dataset by its name: the user's own first, then those that ship with Glaneur."""

import pkgutil
import re
import runpy
from importlib import import_module

from glaneur.datasets.definition import Dataset
from glaneur.errors import InputError, first_line
from glaneur.messages import Message
from glaneur.settings import Settings


def dataset_names(settings: Settings) -> list[str]:
    shipped = {module.name for module in pkgutil.iter_modules(__path__) if module.ispkg}
    return sorted(shipped | {file.parent.name for file in settings.datasets.glob("*/dataset.py")})


def load_dataset(name: str, settings: Settings) -> Dataset:
    names = dataset_names(settings)
    if name not in names:
        raise InputError(
            Message(
                "unknown_dataset",
                "There is no dataset named {name!r}. Choose from: {names}.",
                name=name,
                names=names,
            )
        )
    file = settings.datasets / name / "dataset.py"
    if not file.exists():
        shipped: Dataset = import_module(f"{__name__}.{name}").DATASET
        return shipped
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,40}", name):
        raise InputError(
            Message(
                "invalid_dataset_name",
                "{folder}: name a dataset like a table, in lower case, digits and _.",
                folder=file.parent,
            )
        )
    try:
        dataset = runpy.run_path(str(file), run_name=f"glaneur_dataset_{name}").get("DATASET")
    except Exception as error:
        raise InputError(
            Message(
                "dataset_not_loading",
                "{file} does not load: {kind}: {cause}",
                file=file,
                kind=type(error).__name__,
                cause=first_line(error),
            )
        ) from error
    if not isinstance(dataset, Dataset) or dataset.name != name:
        raise InputError(
            Message(
                "dataset_undeclared",
                "{file} must set DATASET = Dataset(name={name!r}, ...).",
                file=file,
                name=name,
            )
        )
    return dataset
