"""Editors answer for the records that wait, on the review page."""

import re

from tests.approval.venue import NO_YEAR, Venue, event


def test_an_editor_approves_and_rejects_and_a_viewer_only_looks(project, web, client_of):
    venue, editor, viewer = Venue(project, web), client_of(is_operator=True), client_of(is_operator=False)
    venue.check(year=[event("<b>Bal</b>", "2099-04-01", NO_YEAR), event("Loto", "2099-04-02", NO_YEAR)])
    assert "2 records wait for approval" in editor.get("").text
    assert "2 records wait for approval" in editor.get("sites/hall").text
    page = editor.get("review").text
    assert "&lt;b&gt;Bal" in page
    first, second = dict.fromkeys(re.findall(r'name="records" value="(.+?)"', page))
    seen = viewer.get("review", params={"lang": "fr"}).text
    assert ("En attente de validation" in seen, 'name="records"' in seen) == (True, False)
    assert viewer.post("answers", data={"action": "approve", "records": first}).status_code == 403

    assert (
        "The approval is recorded."
        in editor.post("answers", data={"action": "approve", "records": [first, second]}).text
    )
    assert "Nothing to review" in editor.post("answers", data={"action": "reject", "records": first}).text
    assert project.current("title") == ["Loto"]
    assert project.rows("select kind, done_by from actions order by id") == [
        ("approve", "camille"),
        ("reject", "camille"),
    ]
    assert "Rejected a record" in editor.get("history").text
    unknown = {"action": "reject", "records": "00000000-0000-0000-0000-000000000000"}
    assert editor.post("answers", data=unknown).status_code == 400
