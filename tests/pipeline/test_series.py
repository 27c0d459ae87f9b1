"""A series with no end grows as time passes, though its page never changes."""

from datetime import UTC, datetime, timedelta

from tests.scripted_model import ScriptedModel, event, passing, saying
from tests.web import Reply, listing

PAGE = (
    '<html lang="fr"><body><main><h1>Atelier de chant choral</h1>'
    "<p>Tous les mardis à 18h30, salle des fêtes de Vouvray.</p></main>"
)


def test_an_unchanged_page_is_read_again_after_90_days_and_its_series_grows_under_the_same_ids(project, web):
    def page():
        unchanged = "If-None-Match" in web.headers_seen[-1][1]
        return Reply(status=304) if unchanged else Reply(PAGE, headers={"ETag": '"1"'})

    def ids_by_day():
        return {one["start_date"]: one["id"] for one in project.export("events")}

    def look_again():
        project.rows("update documents set due_at = '2020-01-01'")
        return project.run()["choir"]["counters"]

    web.pages |= {"/": listing("/chant"), "/chant": page}
    project.event_site("choir", web.url)
    with ScriptedModel(
        passing(saying(event("Atelier de chant choral", ("Tous les mardis", "18h30"))))
    ) as model:
        project.use_model(model)
        project.run("--until", "capture")
        project.rows("alter table fetches disable trigger unchangeable")
        project.rows("update fetches set fetched_at = fetched_at - interval '91 days'")
        project.run()
        before = ids_by_day()

        look_again()
        after = ids_by_day()
        assert before.items() < after.items()
        assert max(before) < str(datetime.now(UTC).date() + timedelta(days=350)) < max(after)
        assert {one["status"] for one in project.export("events")} == {"scheduled"}

        counters = look_again()
        assert (counters["revisited"], counters["records"], len(model.pages)) == (1, 0, 1)
