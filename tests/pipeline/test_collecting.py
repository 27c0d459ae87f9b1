import hashlib

import psycopg
import pytest

from tests.web import Reply, listing

PNG = b"\x89PNG\r\n\x1a\n" + bytes(30)


def notices(web, *numbers):
    web.pages["/"] = listing(*(f"/{number}" for number in numbers))
    web.pages |= {f"/{number}": {"reference": f"N{number}", "subject": "Road works"} for number in numbers}


@pytest.fixture
def town(project, web):
    project.notice_pages("town", web.url)
    notices(web, 1, 2, 3)
    return project


def test_every_exchange_is_kept_under_its_hash_listings_too(town, web):
    web.pages["/"] = "<ul><li><a href=/1>Fête".encode("cp1252")
    town.run("--until", "fetch")
    fetches = town.rows("select purpose, status, size, sha256, connector_version from fetches order by id")
    assert [fetch[0] for fetch in fetches] == ["listing", "document"]
    body = web.pages["/"]
    assert fetches[0][1:] == (200, len(body), hashlib.sha256(body).hexdigest(), 1)
    assert town.workspace.blobs.get(fetches[0][3]) == body


def test_each_stage_leaves_documents_in_its_state_and_the_next_run_goes_on(town, web):
    for stage, state in (
        ("list", "listed"),
        ("fetch", "fetched"),
        ("capture", "captured"),
        ("extract", "extracted"),
    ):
        town.run("--until", stage)
        assert town.states() == {state: 3}
    assert town.count("current_records") == 0
    assert town.check()["town"]["counters"]["accepted"] == 3
    assert town.current("reference") == ["N1", "N2", "N3"]
    assert sorted(path for path in web.asked() if path != "/") == ["/1", "/2", "/3"]


def test_a_quiet_night_asks_for_the_listing_only(town, web):
    first = town.check()["town"]["counters"]
    assert (first["listed"], first["visited"], first["new"], first["records"]) == (3, 3, 3, 3)
    web.asked()
    second = town.check()["town"]
    assert web.asked() == ["/"]
    assert {name: count for name, count in second["counters"].items() if count} == {"listed": 3}
    assert town.column("select name from steps where run_id = %s order by started_at", second["id"]) == [
        "list",
        "fetch",
        "capture",
    ]
    assert (town.count("documents"), town.count("readings")) == (3, 3)


def test_only_a_changed_page_is_read_again_and_it_can_change_back(town, web):
    town.check()
    original = web.pages["/2"]
    web.pages["/2"] = {"reference": "N2", "subject": "Closed"}
    counters = town.check("--revisit")["town"]["counters"]
    assert (counters["visited"], counters["changed"], counters["records"]) == (3, 1, 1)
    assert town.current("subject") == ["Closed", "Road works", "Road works"]
    web.pages["/2"] = original
    town.check("--revisit")
    assert town.current("subject") == ["Road works"] * 3


def test_a_document_is_fetched_again_once_it_is_due(town, web):
    town.check()
    town.rows("update documents set due_at = now() where url like '%/2'")
    web.asked()
    town.check()
    assert web.asked() == ["/", "/2"]
    assert town.count("readings") == 3


def test_one_bad_page_keeps_its_error_and_fails_no_other(town, web):
    del web.pages["/1"]
    web.pages["/2"] = "not JSON"
    run = town.check(status=1)["town"]
    assert (run["status"], run["counters"]["failed"]) == ("partial", 2)
    failed = town.rows(
        "select failed_stage, error_class, error_message from documents where state = 'failed'"
    )
    assert sorted(row[:2] for row in failed) == [("capture", "CaptureError"), ("fetch", "MissingError")]
    assert town.current("reference") == ["N3"]
    assert "answered HTTP 404" in town.glaneur("status", "town").stdout

    web.asked()
    town.check()
    assert web.asked() == ["/"]
    notices(web, 1, 2, 3)
    town.rows("update documents set due_at = now() where state = 'failed'")
    town.check()
    assert town.rows("select distinct state, error_message, failures from documents") == [
        ("extracted", None, 0)
    ]


def test_a_passing_failure_is_tried_again_on_the_next_run(town, web):
    web.pages["/1"] = Reply(status=503)
    town.check(status=1)
    notices(web, 1, 2, 3)
    town.check()
    assert town.states() == {"extracted": 3}


def test_most_pages_failing_is_an_alert_for_as_long_as_they_do_and_withdraws_nothing(town, web):
    town.check()
    web.pages = {"/": web.pages["/"]}
    for arguments, status in ((("--revisit",), 1), ((), 0), (("--revisit",), 1)):
        town.check(*arguments, status=status)
        (alert,) = town.json("status", status=1)["alerts"]
        assert "3 of 3 documents failed" in alert["message"]
    assert town.count("current_records") == 3
    notices(web, 1, 2, 3)
    town.check("--revisit")
    assert town.json("status")["ok"]


def test_pages_that_failed_before_wait_until_the_others_are_done(town, web):
    web.pages["/1"] = Reply(status=500)
    town.check(status=1)
    notices(web, 1, 2, 3, 4)
    web.asked()
    town.check()
    assert web.asked() == ["/", "/4", "/1"]


def test_a_site_that_has_stopped_running_is_an_alert(town):
    town.check()
    town.rows("update runs set started_at = now() - interval '3 days'")
    assert [alert["kind"] for alert in town.json("status", status=1)["alerts"]] == ["missed_run"]


def test_paging_is_followed_and_a_page_that_fails_makes_the_listing_partial(town, web):
    web.pages |= {"/": listing("/1", next="/b"), "/b": listing("/2", "/1#top", "/2?utm_source=x", next="/c")}
    run = town.check(status=1)["town"]
    assert run["status"] == "partial"
    assert "/c answered HTTP 404" in run["errors"][0]
    assert town.rows("select coverage, size from listings") == [("partial", 2)]
    assert town.current("reference") == ["N1", "N2"]


@pytest.mark.parametrize("broken", [Reply(status=404), "<html><body><p>New look!</p>", ""])
def test_a_failed_listing_withdraws_nothing_and_its_alert_ends_with_it(town, web, broken):
    town.check()
    web.pages["/"] = broken
    assert town.check(status=1)["town"]["status"] == "failed"
    assert town.count("current_records") == 3
    (alert,) = town.json("status", status=1)["alerts"]
    assert alert["site"] == "town"
    assert "town.py, line" in alert["message"]
    notices(web, 1, 2, 3)
    town.check()
    assert town.json("status")["alerts"] == []


def test_entries_of_a_feed_share_its_blob_and_only_a_changed_one_is_read_again(project, web):
    entries = [{"id": number, "reference": f"N{number}", "subject": "Old\0"} for number in (1, 2)]
    web.pages["/feed"] = {"notices": entries}
    project.notice_feed("town", f"{web.url}/feed")
    project.check()
    assert project.rows("select key, locator, fetch_id from documents order by key") == [
        ("1", "/notices/0", 1),
        ("2", "/notices/1", 1),
    ]
    entries.reverse()
    entries[0]["subject"] = "New"
    counters = project.check()["town"]["counters"]
    assert (counters["visited"], counters["changed"], counters["records"]) == (0, 1, 1)
    assert project.current("subject") == ["New", "Old"]


def test_a_document_without_records_is_discarded_with_its_reason(town, web):
    web.pages["/1"] = {"draft": True}
    town.check()
    query = "select discarded_reason, discarded_by from documents where state = 'discarded'"
    assert town.rows(query) == [("It is a draft.", "extract")]


def test_images_are_kept_once_and_counted_whether_or_not_they_come(town, web):
    web.pages |= {"/a.png": PNG, "/b.png": "<html>Not found</html>"}
    for number, name in ((1, "a"), (2, "a"), (3, "b")):
        web.pages[f"/{number}"]["scan"] = f"{web.url}/{name}.png"
    run = town.check()["town"]
    assert (run["status"], run["counters"]["images_fetched"], run["counters"]["images_failed"]) == (
        "success",
        1,
        1,
    )
    (kept,) = town.column("select sha256 from images join fetches on fetches.id = fetch_id")
    assert town.workspace.blobs.get(kept) == PNG
    town.check("--revisit")
    assert web.asked().count("/a.png") == 1


def test_a_page_cannot_send_glaneur_to_another_private_address(town, web, other_web):
    web.pages["/"] = listing("/1", "/2", f"{other_web.url}/3", next=f"{other_web.url}/more")
    web.pages["/1"]["scan"] = f"{other_web.url}/a.png"
    web.pages["/2"] = Reply(status=302, headers={"Location": f"{other_web.url}/2"})
    town.check(status=1)
    assert other_web.requests == []
    assert town.states() == {"extracted": 1, "failed": 2}


def test_a_connector_can_name_a_second_private_origin(project, web, other_web):
    web.pages["/"] = listing(f"{other_web.url}/1")
    notices(other_web, 1)
    body = f'yield from site.get("{web.url}").links("a", format="json")'
    project.connector("town", body, f'version=1, dataset="notices", origins=["{other_web.url}"]')
    project.check()
    assert project.current("reference") == ["N1"]


def test_secrets_reach_the_site_and_nothing_that_people_read(project, web):
    web.pages["/"] = Reply(
        listing("/1?token=hunter2", "/2?token=hunter2"), headers={"Set-Cookie": "s=hunter2"}
    )
    web.pages["/1"] = {"reference": "N1", "subject": "Roads"}
    project.notice_pages("town", f"{web.url}/?api_key=hunter2")
    shown = project.glaneur("run", status=1).output + project.glaneur("status", "town").output
    assert "/?api_key=hunter2" in web.asked()
    stored = [
        project.rows(f"select t::text from {table} as t") for table in ("fetches", "log_lines", "steps")
    ]
    assert len(project.export("notices")) == 1
    assert "hunter2" not in f"{shown} {stored} {project.export('notices')}"


def test_a_record_keeps_public_links_whole_and_no_credential_or_session(project, web):
    home = web.url.replace("//", "//me:hunter2@")
    links = {
        f"{web.url}/book?show=1&token=hunter2": f"{web.url}/book?show=1",
        f"{home}/poster.png": f"{web.url}/poster.png",
        "https://cdn.example/a.png?k=hunter3": "https://cdn.example/a.png?k=***",
        "https://hall.example/b;jsessionid=hunter4?n=1&PHPSESSID=hunter4": "https://hall.example/b?n=1",
        f"{web.url}/c?key={'hunter4' * 3}#seats": f"{web.url}/c#seats",
    }
    public = (
        "https://cdn.example/a%2Fb.png?alt=media&token=5e1&sig=a%3D",
        "https://kino.example/?sessionId=0b9e7c52-3f0a-4d6b-9a41-6c1d2e8f7a35",
        f"{web.url}/picture?key=poster1",
    )
    links |= {link: link for link in public}
    notices = [{"id": n, "reference": f"N{n}", "subject": f"See {link} now"} for n, link in enumerate(links)]
    web.pages["/"] = {"notices": notices}
    project.environment["GLANEUR_SECRET_TOWN"] = "hunter3"
    project.connector(
        "town",
        f'yield from site.get("{web.url}/?token=hunter2&key=a").entries("/notices", key="id", format="json")',
        f'version=1, dataset="notices", secrets=[Secret("town", "{web.url}", header="X-Key")]',
    )
    project.check()
    assert project.current("subject") == sorted(f"See {link} now" for link in links.values())
    assert "hunter" not in str(project.rows("select * from records"))


@pytest.mark.parametrize("table", ["fetches", "captures", "readings", "records"])
def test_what_was_fetched_and_read_cannot_be_changed(town, table):
    town.run("--until", "extract")
    column = "part" if table == "records" else "fetch_id" if table != "fetches" else "size"
    with pytest.raises(psycopg.errors.RaiseException, match="never changes"):
        town.rows(f"update {table} set {column} = {column}")


def test_a_page_that_leads_back_to_a_listing_with_a_secret_in_its_address_is_missing(project, web):
    web.pages["/all?token=s3cret"] = listing("/1", "/2")
    web.pages |= {
        "/1": {"reference": "N1"},
        "/2": Reply(status=302, headers={"Location": "/all?token=s3cret"}),
    }
    project.notice_pages("town", f"{web.url}/all?token=s3cret")
    project.run("--until", "fetch", status=1)
    assert project.column("select error_class from documents order by key") == [None, "MissingError"]
