from tests.scripted_model import ScriptedModel
from tests.web import listing, prose_site


def test_explain_shows_each_fields_quote_blob_and_recipe_and_why_a_page_gave_nothing(project, web):
    prose_site(web, 1)
    web.pages |= {"/": listing("/0", "/about"), "/about": "<html><h1>Le lieu</h1><p>Une salle de quartier."}
    project.event_site("halle", web.url)
    with ScriptedModel() as model:
        project.use_model(model)
        project.run()
    (event,) = project.export("events")

    (item,) = project.json("explain", event["id"])["items"]
    (evidence,) = item["fields"]["start_date"]["evidence"]
    assert (evidence["site"], evidence["from"], evidence["value"]) == ("halle", "text", event["start_date"])
    (source,) = item["sources"]
    assert evidence["quote"] in project.workspace.blobs.get(source["blob"].removeprefix("blobs/")).decode()
    assert (source["recipe"]["connector"], source["recipe"]["model"]) == (1, "scripted")

    shown = project.glaneur("explain", f"{web.url}/0?utm_source=mail").stdout
    assert all(part in shown for part in (event["id"], evidence["quote"], source["blob"], "Europe/Paris"))
    assert "is discarded: The page states no date" in project.glaneur("explain", f"{web.url}/about").stdout
    assert "No item or document" in project.glaneur("explain", "nothing", status=2).stderr
