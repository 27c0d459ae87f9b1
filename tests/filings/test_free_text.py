"""What code makes of a model's quotes, right or wrong."""

import pytest

from tests.scripted_model import ScriptedModel

NOTICE = (
    '<html lang="en"><body><main><h1>Director dealing</h1>'
    "<p>Brisanne Industries announces that Camille Exemple, "
    "its chair, purchased 1,500 ordinary shares on 2 March 2026 at EUR 10.55 each, in a year of 52 weeks.</p>"
)
QUOTES = {
    "relevant": True,
    "issuer": "Brisanne Industries",
    "person": "Camille Exemple",
    "role": "chair",
    "date": "2 March 2026",
    "nature": "purchased",
    "instrument": "ordinary shares",
    "quantity": "1,500",
    "price": "10.55",
    "currency": "EUR",
    "isin": None,
}


@pytest.fixture
def read(project, tmp_path):
    def read(page=NOTICE, **quotes):
        (file := tmp_path / "notice.html").write_text(page)
        with ScriptedModel(lambda request: QUOTES | quotes) as model:
            project.use_model(model)
            return project.json("read", "--dataset", "filings", str(file))

    return read


def test_quotes_are_parsed_by_code_and_flagged(read):
    (record,) = read()["records"]
    names = ("date", "kind", "quantity", "price", "currency")
    assert [record[name] for name in names] == ["2026-03-02", "buy", 1500, 10.55, "EUR"]
    assert record["evidence"]["quantity"] == {"from": "text", "quote": "1,500"}
    assert "a model read it" in record["flags"][0]


@pytest.mark.parametrize("price", ["11.55", "10", "52"])
def test_a_price_that_the_text_does_not_state_is_unknown(read, price):
    assert read(price=price)["records"][0]["price"] is None


@pytest.mark.parametrize(
    "wrong", [{"quantity": "500"}, {"quantity": "52"}, {"person": "Lou"}, {"date": "chair"}]
)
def test_without_evidence_for_the_essentials_there_is_no_record(read, wrong):
    assert f"quoted no {next(iter(wrong))}" in read(**wrong)["discarded"]


def test_a_word_that_is_no_nature_never_decides_the_kind(read):
    assert read(nature="chair")["records"][0]["kind"] == "buy"
    assert "no nature" in read(f"{NOTICE}<p>She sold none.</p>", nature="chair")["discarded"]


def test_a_text_that_names_no_securities_costs_no_call(read):
    result = read(NOTICE.replace("shares", "apples"))
    assert (result["records"], result["model"]["calls"]) == ([], 0)
