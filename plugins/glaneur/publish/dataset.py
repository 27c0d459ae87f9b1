"""What publishing needs to know of a dataset. `glaneur.datasets.definition` says what each part means."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any, Protocol, TextIO

from pydantic import BaseModel

from glaneur.publish.export import Item

Exporter = Callable[[Iterable[Item], TextIO], None]


class Published(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def schema(self) -> type[BaseModel]: ...
    @property
    def derived_fields(self) -> tuple[str, ...]: ...
    @property
    def order(self) -> tuple[str, ...]: ...
    @property
    def image_fields(self) -> tuple[str, ...]: ...
    @property
    def exporters(self) -> Mapping[str, Exporter]: ...
    @property
    def filters(self) -> Mapping[str, Callable[[Mapping[str, Any], Any], bool]]: ...
    @property
    def in_force(self) -> Mapping[str, Any]: ...
    @property
    def public_at(self) -> Callable[[Mapping[str, Any], datetime], bool] | None: ...
