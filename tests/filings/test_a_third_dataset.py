"""The example of docs/datasets.md works as it is printed, and pays nothing for filings."""

import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "datasets.md"


def test_the_example_in_the_docs_is_collected_and_exported(project, web):
    files = re.findall(r"^`plugins/(\w+)/(\S+)` [^\n]*\n\n```\w+\n(.*?)```", PAGE.read_text(), re.M | re.S)
    assert len(files) == 5
    for folder, name, text in files:
        file = getattr(project.settings, folder) / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text.replace("https://county.example", web.url))
    tenders = [{"reference": "T1", "buyer": "Brisanne", "deadline": "2099-03-01"}, {"reference": "T2"}]
    web.pages["/tenders.json"] = {"tenders": tenders}

    assert [one["dataset"] for one in project.json("run", "county")["datasets"]] == ["tenders"]
    table = project.glaneur("export", "tenders", "--format", "csv", "--where", "buyer=brisanne").stdout
    assert [row.split(",")[1:4] for row in table.splitlines()[1:]] == [["T1", "Brisanne", "2099-03-01"]]
    feeds = project.workspace.blobs.client.list_objects_v2(Bucket=project.settings.s3_bucket, Prefix="feeds/")
    assert [one["Key"] for one in feeds["Contents"]] == ["feeds/tenders.csv", "feeds/tenders.jsonl"]
    assert "filings" not in (project.settings.home / "dbt" / "tenders" / "dbt.log").read_text().replace(
        str(project.settings.home), ""
    )
