"""Each format, with what regulators and people really put in it."""

import io
import zipfile
from dataclasses import replace
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glaneur.authoring.trial import no_model
from glaneur.capture import archives
from glaneur.capture.content import Raw
from glaneur.datasets.filings import DATASET, taxonomy, values
from glaneur.errors import CaptureError
from glaneur.extract.model import Model
from glaneur.extract.reading import Context
from tests.capture.pdfs import pdf
from tests.filings.documents import (
    ISIN,
    Filing,
    Trade,
    amf_lines,
    fi_export,
    fi_rows,
    sec_submission,
    sec_xml,
)

DAY = date(2026, 3, 2)
FILING = Filing(7, date(2026, 3, 4), (Trade(DAY),))
AMF = "\n".join(amf_lines(FILING))
WRITERS = {
    "sec": sec_submission,
    "amf": lambda filing: "\n".join(amf_lines(filing)),
    "fi": lambda filing: fi_export(fi_rows(filing)),
}
amounts = st.decimals(0, 10**17, places=4).map("{:f}".format)
trades = st.builds(Trade, st.dates(date(2003, 1, 1), DAY), amounts, amounts, st.booleans())


def reading(body, format="html"):
    reader, raw = DATASET.formats[format], Raw(body.encode() if isinstance(body, str) else body, "file:a")
    return reader.read(reader.capture(raw), Context(datetime(2026, 4, 1, tzinfo=UTC)), Model(no_model))


def shown(body, *names):
    return [tuple(record.fields[name] for name in names) for record in reading(body).records]


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(written := io.BytesIO(), "w", method) as archive:
        for name, body in files.items():
            archive.writestr(name, body)
    return written.getvalue()


@pytest.mark.parametrize("regulator", WRITERS)
@settings(max_examples=25)
@given(st.lists(trades, min_size=1, max_size=3))
def test_every_line_comes_back_exactly_and_identical_ones_stay_apart(regulator, some):
    lines = shown(
        WRITERS[regulator](replace(FILING, trades=(*some, some[0]))),
        "line",
        "date",
        "quantity",
        "price",
        "kind",
    )
    assert sorted(line[0] for line in lines) == list(range(1, len(some) + 2))
    assert [(day, Decimal(str(many)), Decimal(str(price)), kind) for _, day, many, price, kind in lines] == [
        (str(one.day), Decimal(one.quantity), Decimal(one.price), "buy" if one.buys else "sell")
        for one in (*some, some[0])
    ]


@pytest.mark.parametrize("regulator", WRITERS)
@settings(max_examples=60)
@given(st.data())
def test_a_document_that_is_cut_short_is_refused_or_loses_nothing(regulator, data):
    whole = WRITERS[regulator](FILING)
    cut = whole[: data.draw(st.integers(len(whole) * 3 // 4, len(whole)))]
    try:
        records = reading(cut, regulator).records
    except CaptureError:
        return
    assert records == reading(whole).records


@given(
    st.text(max_size=12), st.sampled_from(["100", "10.5", "2026-03-02", "Brisanne Industries", "Acquisition"])
)
def test_any_text_in_a_field_gives_records_or_a_named_error(text, value):
    for whole in (sec_xml(FILING), AMF, fi_export(fi_rows(FILING)).decode("utf-16-le")):
        try:
            records = reading(whole.replace(value, text)).records
        except CaptureError:
            continue
        assert all(DATASET.schema.model_validate(record.fields) for record in records)


def test_joint_owners_share_one_line():
    (line,) = shown(
        sec_xml(replace(FILING, owners=("Fund, L.P.", "Its Manager"))), "quantity", "person", "owners"
    )
    assert line[:2] == (100, "Fund, L.P.")
    assert [(one["name"], one["role"]) for one in line[2]] == [
        ("Fund, L.P.", "Director"),
        ("Its Manager", "Director"),
    ]


def test_the_variants_of_ownership_xml():
    xml, names = sec_xml(FILING), ("date", "quantity", "unit", "price", "derivative")
    usual = [("2026-03-02", 100, "units", 10.5, False)]
    oldest = xml.replace("nonDerivativeTransaction", "nonDerivativeSecurity")
    assert shown(oldest.replace("transactionPricePerShare", "transactionValue"), *names) == usual
    assert shown(xml.replace("2026-03-02", "2026-03-02-05:00").encode("utf-16"), *names) == usual
    assert shown(xml.replace("<ownershipDocument>", '<ownershipDocument xmlns="urn:x">'), *names) == usual
    notes = xml.replace("nonDerivative", "derivative").replace("transactionShares", "transactionTotalValue")
    assert shown(notes, *names) == [("2026-03-02", 100, "amount", 10.5, True)]
    assert reading(xml.replace("nonDerivativeTransaction", "nonDerivativeHolding")).discarded


def test_an_entity_is_never_expanded(tmp_path):
    (secret := tmp_path / "secret").write_text("hush")
    doctype = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{secret.as_uri()}">]><ownershipDocument>'
    with pytest.raises(CaptureError, match="damaged"):
        reading(sec_xml(FILING).replace("<ownershipDocument>", doctype).replace("Common Stock", "&e;"))


def test_each_fill_is_a_line_and_the_total_is_only_a_check():
    fills = (
        "PRIX UNITAIRE : 9.0000 Dollar des États-Unis (Même jour)\nVOLUME : 1 200.0000\nINFORMATIONS AGREGEES"
    )
    records = reading(AMF.replace("INFORMATIONS AGREGEES", fills)).records
    assert [(one.fields["quantity"], one.fields["currency"]) for one in records] == [
        (100, "EUR"),
        (1200, "USD"),
    ]
    assert "do not add up" in records[0].flags[0]


def test_the_amf_form_is_read_wherever_its_lines_and_pages_break():
    names = ("filing", "person", "issuer", "date", "quantity", "price", "isin", "lei")
    broken = AMF.replace(
        "INFORMATION DETAILLEE", f"{FILING.numero}\n{ISIN} - DD7\n4 mars 2026\nINFORMATION DETAILLEE"
    )
    for body in (
        pdf(*amf_lines(FILING)),
        AMF.replace("\n", " "),
        AMF.replace(" ", "\n"),
        broken,
        f"{AMF}\n{AMF}",
    ):
        assert shown(body, *names, "instrument") == shown(AMF, *names, "instrument")


def test_the_amf_form_in_other_layouts():
    def changed(*pairs, text=AMF):
        for old, new in pairs:
            assert old in text
            text = text.replace(old, new)
        (record,) = reading(text).records
        assert not record.flags
        return [record.fields[name] for name in ("date", "quantity", "price", "currency")]

    usual = ["2026-03-02", 100, 10.5, "EUR"]
    fill = "PRIX UNITAIRE : 10.5 Euro\nVOLUME : 100"
    assert changed((fill, "VOLUME : 100\nPRIX UNITAIRE : 10.5 Euro")) == usual
    assert changed(("Euro\n", "Euro\nPage 1 sur 2\n"), ("2 mars 2026", "02/03/2026")) == usual
    assert changed(("PRIX : 10.5 Euro\nVOLUME :", "PRIX AGREGE : 10.5 Euro\nVOLUME AGREGE :")) == usual
    comma, english = (": 100", ": 1,172"), ("COORDONNEES DE L’EMETTEUR", "DETAILS OF THE ISSUER")
    assert (changed(comma)[1], changed(comma, english)[1]) == (1.172, 1172)


def test_pence_are_not_taken_for_pounds():
    assert list(map(values.currency, ("GBP", "gbp", "GBp", "GBX", "Yen"))) == [
        "GBP",
        "GBP",
        None,
        None,
        "JPY",
    ]


def test_a_wrong_isin_is_left_out_and_flagged():
    (record,) = reading(AMF.replace(ISIN, f"{ISIN[:-1]}{(int(ISIN[-1]) + 1) % 10}")).records
    assert (record.fields["isin"], record.flags[0][:5]) == (None, "isin:")
    assert values.isin(f"{ISIN.lower()} – BRI") == values.isin(f"{ISIN[:2]} {ISIN[2:]}") == ISIN


@pytest.mark.parametrize(
    ("note", "amends", "status"),
    [
        ("Erreur sur le prix", None, "current"),
        ("Annule et remplace la déclaration 2026DD0000007", "2026DD0000007", "current"),
        ("Annulation de la déclaration 2026DD0000007", "2026DD0000007", "cancelled"),
    ],
)
def test_anything_but_an_initial_notification_is_an_amendment(note, amends, status):
    text = WRITERS["amf"](FILING.amended(8, date(2026, 3, 9), Trade(DAY), note=note))
    assert shown(text, "amendment", "amends", "status") == [(True, amends, status)]


def test_swedens_cells_may_break_and_its_rows_keep_their_numbers_in_any_order():
    rows = fi_rows(replace(FILING, trades=(Trade(DAY, "1\xa0200"), Trade(DAY, "5")), note="Fel\r\npris"))
    lines = [(2, 1200, "Fel pris"), (1, 5, "Fel pris")]
    assert shown(fi_export(rows), "line", "quantity", "amendment_note") == lines
    assert shown(fi_export(rows[::-1]), "line", "quantity", "amendment_note") == lines[::-1]
    with pytest.raises(CaptureError, match="without a guess"):
        reading(fi_export([rows[1].replace(";5;", ";28.227;")]))
    with pytest.raises(CaptureError, match="whether the row still counts"):
        reading(fi_export(fi_rows(replace(FILING, status="Okänd"))))


@pytest.mark.parametrize(
    ("words", "nature", "direction"),
    [
        ("Cession d'actions issues de l'exercice d'options", "sale", "disposed"),
        ("Acquisition définitive d'actions gratuites", "grant", "acquired"),
        ("Cession à titre gratuit", "gift", "disposed"),
        ("Donation", "gift", None),
        ("Apport en nature", "exchange", None),
        ("Interntransaktion – Förvärv", "transfer", "acquired"),
        ("Lösen minskning", "exercise", "disposed"),
        ("Inlösen egenutfärdat instrument", "other", None),
        ("Disposal", "sale", "disposed"),
    ],
)
def test_words_map_to_one_taxonomy(words, nature, direction):
    assert (taxonomy.nature_of(words), taxonomy.direction_of(words)) == (nature, direction)


@pytest.mark.parametrize("written", ["1,234", "1e5", "NaN", "-3", "12 34", "1.2.3"])
def test_an_amount_is_never_guessed(written):
    with pytest.raises(CaptureError, match="without a guess"):
        values.amount(written)


@pytest.mark.parametrize(
    "body", ['{"result": []}', "<feed></feed>", "a;b;c;d\n1;2;3;4\n5;6;7;8\n", "a,b,c,d\n"]
)
def test_structured_data_of_another_source_never_reaches_the_model(body):
    with pytest.raises(CaptureError, match="no model reads"):
        reading(body)


def test_a_block_page_is_no_filing():
    with pytest.raises(CaptureError, match=r"Expected an SEC ownership form.*Too many"):
        reading("<html><body><h1>Too many requests</h1></body></html>", "sec")


def test_a_zip_gives_the_filings_in_it():
    files = {
        "a.xml": sec_xml(FILING),
        "b/c.pdf": pdf(*amf_lines(FILING)),
        "README": "Two filings.",
        "x.json": "{}",
    }
    assert shown(zipped(files), "filing") == [("a.xml",), (FILING.numero,)]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (lambda: zipped({"a.xml": sec_xml(FILING)[:-30]}), "a.xml, in the ZIP: .*cut short"),
        (lambda: zipped({"a.xml": sec_xml(FILING)})[:-30], "damaged"),
        (lambda: zipped({"a.zip": zipped({})}), "inside an archive"),
        (lambda: zipped({"a": "b"}, zipfile.ZIP_BZIP2), "Deflate"),
        (lambda: zipped(dict.fromkeys(map(str, range(archives.MOST_FILES + 1)), "")), "2,001 files"),
        (lambda: zipped({"a": bytes(archives.MOST_MEGABYTES * 10**6 + 1)}), "more than 100 MB"),
        (lambda: zipped({"README": "Nothing."}), "no filing"),
    ],
)
def test_a_bad_zip_is_refused_with_its_cause(body, cause):
    with pytest.raises(CaptureError, match=cause):
        reading(body())


@pytest.mark.parametrize(("year", "flags"), [("0026", 1), ("2006", 1), ("2062", 1), ("2024", 0), ("2026", 0)])
def test_a_trade_in_an_unlikely_year_is_flagged(year, flags):
    form = (Path(__file__).parent / "form4-ancient-year.txt").read_text().replace("0026", year)
    (record,) = reading(form).records
    assert [one[:5] for one in record.flags] == ["date:"] * flags
