from tests.capture.pdfs import pdf
from tests.events.pages import page
from tests.web import Reply, listing


def test_a_run_reads_pdfs_and_simultaneous_events_and_keeps_to_the_territory(project, web, server):
    day = "6 mars 2099 à 20h"
    poster = pdf(("Brumes", 30), day, "Salle Ravel, 3 rue Haute, 37210 Vouvray")
    web.pages = {
        "/": listing("/affiche.pdf", "/deux", "/loin"),
        "/affiche.pdf": Reply(poster, headers={"Content-Type": "application/pdf"}),
        "/deux": page(f"<h2>Loto</h2>{day}", f"<h2>Bal folk</h2>{day}", heading="Ce printemps"),
        "/loin": page(day, "Salle Ravel, 3 rue Haute, 49000 Angers", heading="Cuivres"),
    }
    project.event_site("village", web.url)
    project.use_model(server, GLANEUR_TERRITORY="37")
    project.check()
    assert project.current("title") == ["Bal folk", "Brumes", "Loto"]
    assert len(project.rows("select distinct reading_id, part from records")) == 3
    assert project.column(
        "select fields ->> 'title' from records where flags::text not like '%%postcode%%'"
    ) == ["Brumes"]
