import ast
import re
from collections import defaultdict

from tests.catalogue import SOURCE

WRITE = re.compile(r"\b(?:insert\s+into|delete\s+from|truncate|update)\s+(\w+)")


def writers():
    """Return by table the modules, or packages of `store/`, that hold SQL which writes to it."""
    found = defaultdict(set)
    for file in SOURCE.rglob("*.py"):
        place = file.relative_to(SOURCE).with_suffix("").parts
        if "migrations" not in place:
            for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
                if isinstance(node, ast.Constant) and isinstance(node.value, str):
                    for table in WRITE.findall(node.value):
                        found[table].add("/".join(place[:2]))
    return found


def test_each_table_is_written_by_one_owner_in_the_store(project):
    tables = project.column("select tablename from pg_tables where schemaname = 'glaneur'")
    owners = {table: sorted(found) for table, found in writers().items() if table in tables}
    assert owners["datasets"] == ["store/datasets"]
    assert {table: found for table, found in owners.items() if found[1:] or "store/" not in found[0]} == {}
