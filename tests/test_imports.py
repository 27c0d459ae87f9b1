"""What the source imports, including inside functions."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def imported_at_run_time(node: ast.AST) -> set[str]:
    """Return the top-level modules that code imports, less those that only the type checker sees."""
    if isinstance(node, ast.Import):
        return {alias.name.partition(".")[0] for alias in node.names}
    if isinstance(node, ast.ImportFrom):
        return {node.module.partition(".")[0]} if node.module and not node.level else set()
    typing_only = isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
    children = node.orelse if typing_only else ast.iter_child_nodes(node)
    return set().union(*map(imported_at_run_time, children))


def test_every_third_party_module_that_we_import_is_declared() -> None:
    declared = {canonicalize_name(Requirement(line).name) for line in PROJECT["dependencies"]}
    providers = packages_distributions()
    undeclared = {
        module: str(file.relative_to(ROOT))
        for file in (*ROOT.glob("plugins/**/*.py"), *ROOT.glob("dags/**/*.py"))
        for module in imported_at_run_time(ast.parse(file.read_bytes()))
        if module not in {*sys.stdlib_module_names, "glaneur"}
        and declared.isdisjoint(map(canonicalize_name, providers.get(module, ())))
    }
    assert undeclared == {}
