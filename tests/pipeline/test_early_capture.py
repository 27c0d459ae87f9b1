from tests.web import Reply, listing

PAGE = "<html><title>Fête</title><h1>Fête</h1><p>Le 5 mars</p><a href='billets'>Billets</a>".encode("cp1252")
CONNECTOR = """from glaneur import connector

@connector(version=1, timezone="Europe/Paris")
def venue(site):
    yield from site.get("{url}/").links("li a")
"""


def test_a_page_captured_as_it_is_fetched_is_captured_as_it_would_be_from_its_blob(project, web):
    web.pages["/"] = listing("/old")
    web.pages["/old"] = Reply(status=302, headers={"Location": "/saison/fete?token=hunter2"})
    web.pages["/saison/fete"] = Reply(PAGE, headers={"Content-Type": "text/html; charset=windows-1252"})
    for site in ("early", "late"):
        (project.settings.connectors / f"{site}.py").write_text(CONNECTOR.format(url=web.url))
    project.run("late", "--until", "fetch")
    project.run("--until", "capture")

    early, late = project.column("select content from captures")
    assert early == late
    assert (early["heading"], early["url"]) == ("Fête", f"{web.url}/saison/fete?token=***")
