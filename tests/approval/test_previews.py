"""`read` says which records wait, and `eval` counts the pages that are whole, silently wrong or flagged."""

import json

from tests.approval.venue import NO_YEAR, event


def test_read_says_whether_each_record_waits_and_one_that_does_has_a_flag(project, venue, tmp_path):
    page = tmp_path / "page.json"
    page.write_text(json.dumps({"events": [event("Loto"), event("Bal", "2099-04-01", NO_YEAR)]}))
    assert project.glaneur("read", str(page)).stdout.count("until a person approves it") == 1
    for approve, waits in (("doubtful", [False, True]), ("All", [True, True]), ("none", [False, False])):
        project.environment["GLANEUR_APPROVE"] = approve
        records = project.json("read", str(page))["records"]
        assert [record["waits"] for record in records] == waits
        assert all(record["flags"] for record in records if record["waits"])


def test_eval_scores_whole_pages_and_keeps_no_other_page_whose_record_waits(project, venue, tmp_path):
    right = {"title": "Bal", "start_date": "2099-03-05", "start_time": "20:00", "venue": None}
    pages = {
        "whole": (event("Bal"), right),
        "missed": (event("Bal", start_time=None), right),
        "wrong": (event("Bal", "2099-03-06"), right),
        "flagged": (event("Bal", "2099-03-06", NO_YEAR), right),
        "shop": (event("Shop"), None),
        "doubted": (event("Shop", "2099-03-06", "kind: it may be a shop"), None),
    }
    lines = []
    for name, (record, expected) in pages.items():
        (tmp_path / f"{name}.json").write_text(json.dumps({"events": [record]}))
        lines.append(json.dumps({"id": name, "file": f"{name}.json", "expected": expected}))
    labels = tmp_path / "labels.jsonl"
    labels.write_text("\n".join(lines))
    venue.dataset_file.write_text(
        f"{venue.dataset_file.read_text()}DATASET = replace(DATASET, exam=lambda: None)"
    )
    project.use_model(venue.web)
    report = project.json("eval", str(labels))
    assert report["counts"] == {"whole": 1, "silently_wrong": 1, "flagged": 1, "waiting": 1}
    assert (report["whole"], report["other_pages_kept"]) == (0.25, ["shop"])
    assert "Silently wrong  1 of 4 (25%)" in project.glaneur("eval", str(labels)).stdout
