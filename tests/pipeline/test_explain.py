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


def test_a_key_that_looks_like_an_items_id_is_found(project, web):
    key = "0b9c1a52-7d0e-4f6b-9c55-3e1f2a4b5c6d"
    web.pages["/"] = {"notices": [{"id": key, "reference": "N1"}]}
    project.notice_feed("town", web.url)
    project.run("--until", "list")
    assert [document["key"] for document in project.json("explain", key)["documents"]] == [key]
