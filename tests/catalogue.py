"""Finds every text of the source that the catalogue must translate."""

import ast
import json
from pathlib import Path
from typing import NamedTuple

from babel.messages.extract import extract_from_dir

import glaneur

SOURCE = Path(glaneur.__file__).parent
SUITES = Path(__file__).parents[1] / "expectations"


class Text(NamedTuple):
    code: str | None
    english: str | tuple[str, str]


def calls_to(*names):
    for file in sorted(SOURCE.rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in names:
                yield file.relative_to(SOURCE), node


def used_texts():
    found = extract_from_dir(SOURCE, [("**.py", "python"), ("**.html", "jinja2")])
    texts = {Text(context, text if isinstance(text, str) else text[:2]) for _, _, text, _, context in found}
    for _, call in calls_to("Message"):
        if len(call.args) == 2 and all(isinstance(one, ast.Constant) for one in call.args):
            texts.add(Text(*(one.value for one in call.args)))
    for suite in SUITES.glob("*.json"):
        texts |= {Text(None, one["description"]) for one in json.loads(suite.read_bytes())["expectations"]}
    return {text for text in texts if text.english}
