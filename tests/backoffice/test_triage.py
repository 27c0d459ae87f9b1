"""A person's retries and discards, against the stages that come after."""

from hypothesis import HealthCheck, given
from hypothesis import settings as examples
from hypothesis import strategies as st

from glaneur.store.documents import triage
from tests.web import listing


def notice(number, subject="Roads"):
    return {"id": number, "reference": f"N{number}", "subject": subject}


def test_a_discard_outlasts_changes_and_revisits_until_a_retry(project, web):
    web.pages |= {"/": listing("/1"), "/1": notice(1), "/feed": {"notices": [notice(2)]}}
    project.notice_pages("pages", web.url)
    project.notice_feed("feed", f"{web.url}/feed")
    project.check()
    ids = project.column("select id from documents")
    with project.workspace.database() as db:
        assert sorted(triage.discard(db, ids, "Not ours", "camille")) == sorted(ids)
        web.pages |= {"/1": notice(1, "Bridges"), "/feed": {"notices": [notice(2, "Parks")]}}
        project.check("--revisit")
        assert (project.states(), project.current("subject")) == ({"discarded": 2}, [])
        triage.retry(db, ids)
    project.check()
    assert project.current("subject") == ["Bridges", "Parks"]


@examples(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(["listed", "published", "failed", "gone"]),
    st.lists(st.booleans(), min_size=1, max_size=5),
)
def test_the_last_word_decides_a_documents_state(project, state, discards):
    with project.workspace.database() as db, db.transaction(force_rollback=True):
        db.execute("insert into sites (name) values ('a')")
        added = "insert into documents (site, key, url, format, state, error_message)"
        ids = [
            row["id"]
            for row in db.execute(f"{added} values ('a', '', '', '', %s, '{{}}') returning id", (state,))
        ]
        for discard in discards:
            triage.discard(db, ids, "No", "camille") if discard else triage.retry(db, ids)
        found = db.execute("select state, discarded_by, dismissed_at is not null from documents").fetchone()
    assert tuple(found.values()) == (
        ("discarded", "camille", True) if discards[-1] else ("listed", None, False)
    )
