import pytest

from tests.web import WebSite, listing


@pytest.fixture
def town(project, web):
    web.pages |= {"/": listing("/1"), "/1": {"reference": "N1"}}
    project.notice_pages("town", web.url)
    return project


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("run", "twon"), "no site named 'twon'. Choose from: town"),
        (("status", "twon"), "no site named 'twon'"),
        (("export", "event"), "Choose from: events, filings, notices"),
        (("export", "events", "--format", "xls"), "Choose from: jsonl, csv"),
    ],
)
def test_wrong_usage_exits_with_2_and_names_the_choices(town, arguments, message):
    result = town.glaneur(*arguments, status=2)
    assert message in result.stderr
    assert result.stdout == ""


def test_run_without_any_connector_says_where_it_looked(project):
    assert str(project.settings.connectors) in project.glaneur("run", status=2).stderr


@pytest.mark.parametrize("fault", ["database password", "database url", "s3 key", "s3 down", "rate"])
def test_a_wrong_setting_gives_one_clear_line_and_loses_nothing(town, fault):
    town.run("--until", "list")
    with WebSite() as closed:
        pass
    good = town.environment
    place = good["GLANEUR_DATABASE_URL"].rpartition("@")[2]
    name, value, status = {
        "database password": ("GLANEUR_DATABASE_URL", f"postgresql://glaneur:hunter2@{place}", 1),
        "database url": ("GLANEUR_DATABASE_URL", f"pg:/glaneur:hunter2@{place}", 2),
        "s3 key": ("GLANEUR_S3_SECRET_KEY", "hunter2", 1),
        "s3 down": ("GLANEUR_S3_ENDPOINT", closed.url, 1),
        "rate": ("GLANEUR_REQUESTS_PER_SECOND", "fast", 2),
    }[fault]
    town.environment = good | {name: value}
    (line,) = town.glaneur("run", status=status).stderr.splitlines()
    assert name in line
    assert "hunter2" not in line
    assert town.states() == {"listed": 1}
