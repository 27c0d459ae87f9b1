"""Describes a connector that is yet to be written, and generates its source."""

import keyword
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

LINE_LENGTH = 110


class Code(str):
    """Source that is written as it is. Any other value, such as a site's text, becomes a literal."""


@dataclass(frozen=True)
class Call:
    """A function call in the generated source."""

    function: str
    arguments: tuple[object, ...] = ()
    options: Mapping[str, object] = field(default_factory=dict)

    def source(self, before: str = "", after: str = "") -> str:
        parts = [
            *map(literal, self.arguments),
            *(f"{name}={literal(value)}" for name, value in self.options.items()),
        ]
        line = f"{before}{self.function}({', '.join(parts)}){after}"
        if len(line) <= LINE_LENGTH:
            return line
        indent = " " * (len(before) - len(before.lstrip()))
        listed = "".join(f"{indent}    {part},\n" for part in parts)
        return f"{before}{self.function}(\n{listed}{indent}){after}"


@dataclass(frozen=True)
class Plan:
    """A connector: `pages` gets the listing's pages, and `take` gets the documents."""

    assumes: str
    """In Glaneur's own words only, since it becomes the docstring."""
    take: Call
    pages: Call | None = None
    options: Mapping[str, object] = field(default_factory=dict)
    imports: tuple[str, ...] = ()
    sure: bool = True
    """If not, the documents that it finds must prove it right."""
    dominant: bool = True
    """Whether the list is most of its page, and not a few suggestions below something else."""
    paging: str = ""
    """How the list is paged, in words that end the docstring."""

    def source(self, site: str, options: Mapping[str, object]) -> str:
        gives = "Link" if self.take.function in ("page.links", "site.feed", "site.sitemap") else "Entry"
        function = re.sub(r"\W", "_", site, flags=re.ASCII)
        names = sorted({gives, "Site", "connector", *self.imports})
        if not function.isidentifier() or keyword.iskeyword(function) or function in (*names, "Iterator"):
            function = f"site_{function}"
        body = [self.take.source("        yield from " if self.pages else "    yield from ")]
        if self.pages and self.pages.function == "site.get":
            body = [self.pages.source("    page = "), self.take.source("    yield from ")]
        elif self.pages:
            body.insert(0, self.pages.source("    for page in ", ":"))
        assumes = f"{self.assumes}, {self.paging}" if self.paging else self.assumes
        lines = [
            f'"""Assumes {assumes}."""\n',
            "from collections.abc import Iterator\n",
            f"from glaneur import {', '.join(names)}\n\n",
            Call("@connector", (), {"version": 1, **options, **self.options}).source(),
            f"def {function}(site: Site) -> Iterator[{gives}]:",
            *body,
        ]
        return "\n".join(lines) + "\n"


def literal(value: object) -> str:
    if isinstance(value, Code):
        return str(value)
    written = repr(str(value) if isinstance(value, str) else value)
    return f'"{written[1:-1]}"' if written[0] == "'" and '"' not in written else written
