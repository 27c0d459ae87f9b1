import json

import pytest
from click.testing import CliRunner

from glaneur.cli import main
from glaneur.datasets.events.exam import exam
from tests.events.pages import page
from tests.scripted_model import ScriptedModel, exam_answer, nothing_quoted, passing

RIGHT = {"title": "BRUMES", "start_date": "2027-03-06", "start_time": "20:30", "price_min": 9}


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "concert.html").write_text(page("Samedi 6 mars 2027 à 20h30", "Tarif : 9 €"), "utf-8")
    with ScriptedModel(passing(nothing_quoted)) as scripted:
        for name, value in {"CACHE": tmp_path, "LLM_URL": scripted.url, "LLM_MODEL": "scripted"}.items():
            monkeypatch.setenv(f"GLANEUR_{name}", str(value))
        yield scripted


def glaneur(*arguments, **env):
    return CliRunner().invoke(main, arguments, env=env, catch_exceptions=False)


def evaluate(tmp_path, *lines, options=("--json",)):
    labels = [json.dumps({"id": number, "file": "concert.html", **line}) for number, line in enumerate(lines)]
    (tmp_path / "labels.jsonl").write_text("\n".join(labels))
    return glaneur("eval", "labels.jsonl", *options)


def sittings(server):
    return sum(map(bool, map(exam_answer, server.requests))) / len(exam().pages)


def test_the_exam_says_on_which_fields_the_model_beats_the_ranker(server):
    def never_a_price(request):
        right = exam_answer(request)
        return right | {"events": [one | {"price": None} for one in right["events"]]}

    server.answer = never_a_price
    report = json.loads(glaneur("eval", "--json").stdout)["exam"]
    assert (report["not_trusted"], "venue" in report["trusted"]) == (["price_min"], True)
    assert report["fields"]["price_min"]["model"] < report["fields"]["price_min"]["ranker"]
    assert "venue 18/18" in glaneur("eval").stdout


def test_an_endpoint_that_gave_no_answer_sits_the_exam_again(server):
    server.answer = nothing_quoted
    glaneur("read", "concert.html")
    glaneur("read", "concert.html")
    assert sittings(server) == 2


def test_the_result_is_kept_until_eval_sets_the_exam_again(server):
    glaneur("read", "concert.html")
    glaneur("read", "concert.html")
    assert (sittings(server), len(server.pages)) == (1, 2)
    glaneur("eval")
    assert sittings(server) == 2


def test_another_model_or_endpoint_inherits_no_result(server):
    glaneur("eval")
    glaneur("read", "concert.html", GLANEUR_LLM_MODEL="another")
    assert sittings(server) == 2
    with ScriptedModel(passing(nothing_quoted)) as other:
        glaneur("read", "concert.html", GLANEUR_LLM_URL=other.url)
        assert sittings(other) == 1


def test_a_damaged_result_costs_one_more_sitting(server, tmp_path):
    glaneur("eval")
    next((tmp_path / "exams").iterdir()).write_text("{")
    assert (glaneur("read", "concert.html").exit_code, sittings(server)) == (0, 2)


def test_each_value_is_right_wrong_missed_or_invented(tmp_path):
    faulty = RIGHT | {"start_time": "21:00", "price_min": None, "venue": "Salle Ravel"}
    tolerant = {"start_time": "20:00", "alt_times": ["20:30"]}
    result = evaluate(tmp_path, *({"expected": one} for one in (RIGHT, faulty, tolerant, None)))
    report = json.loads(result.stdout)
    assert report["all"] == {
        "right": 7,
        "wrong": 1,
        "missed": 1,
        "invented": 1,
        "recall": 0.778,
        "precision": 0.778,
    }
    assert {(one["id"], one["field"], one["outcome"]) for one in report["faults"]} == {
        (1, "start_time", "wrong"),
        (1, "price_min", "invented"),
        (1, "venue", "missed"),
    }
    assert (result.exit_code, report["other_pages_kept"], report["usage"]["calls"]) == (
        0,
        [3],
        4 + len(exam().pages),
    )


def test_a_page_that_cannot_be_read_is_missed_and_fails_the_command(tmp_path):
    result = evaluate(tmp_path, {"file": "lost.html", "expected": RIGHT}, options=())
    assert result.exit_code == 2
    assert "lost.html" in result.stderr
    assert result.stdout.split("\nall")[1].split()[:4] == ["0", "0", "4", "0"]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ({}, 'add "expected"'),
        ({"expected": {"town": "Tours"}}, "'town' is not a field"),
        ({"expected": {"start_date": "06/03/2027"}}, "start_date is '06/03/2027'"),
        ({"expected": {"start_time": "20h30"}}, "start_time is '20h30'"),
    ],
)
def test_a_wrong_label_stops_before_any_request(server, tmp_path, line, reason):
    result = evaluate(tmp_path, {"expected": RIGHT}, line)
    assert (result.exit_code, server.requests) == (2, [])
    assert f"labels.jsonl:2: {reason}" in result.stderr
