"""Sweden's export as people save it again."""

import pytest

from glaneur.capture.content import Raw
from glaneur.datasets.filings.importer import contents_of
from glaneur.errors import CaptureError
from tests.filings.documents import fi_export

ROW = (
    "2026-03-04 08:00:07;Nordvik AB;;Åsa Exempel;Åsa Exempel;VD;;;;Ja;;Förvärv;Aktie;B;;"
    "2026-03-02 00:00:00;{};Antal;{};SEK;NASDAQ STOCKHOLM AB;Aktuell;"
)


def imported(volume, price):
    return contents_of(Raw(fi_export([ROW.format(volume, price)]), "file:insyn.csv"))


@pytest.mark.parametrize("price", ["10.5", "1,128.25", "1,200,000"])
def test_a_comma_that_may_mark_thousands_is_refused_among_english_figures(price):
    with pytest.raises(CaptureError, match="'25,000' may mark decimals or thousands"):
        imported("25,000", price)


@pytest.mark.parametrize(
    ("volume", "price"), [("25000,0", "1,172"), ("25000", "10.5"), ("25 000", "1 128,25")]
)
def test_figures_with_one_meaning_are_imported(volume, price):
    contents = imported(volume, price)
    assert (len(contents.entries[""]), contents.problems) == (1, [])
