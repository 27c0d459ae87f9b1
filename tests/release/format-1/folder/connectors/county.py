from glaneur import connector


@connector(version=1, dataset="tenders")
def county(site):
    yield from site.get("http://127.0.0.1:24717/tenders.json").entries(
        "/tenders", key="reference", format="json"
    )
