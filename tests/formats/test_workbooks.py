"""Workbooks. The three samples hold the same sheets: a notice, two months, cancellations and a hidden one."""

import zipfile
from datetime import datetime, time, timedelta
from io import BytesIO
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur.capture.workbook_cells import written
from glaneur.errors import InputError

SAMPLES = Path(__file__).parent / "workbooks"
MARCH = "xl/worksheets/sheet2.xml"


def edited(kind, member, old, new):
    out = BytesIO()
    with (
        zipfile.ZipFile(SAMPLES / f"agenda.{kind}") as sample,
        zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as copy,
    ):
        assert old in sample.read(member)
        for name in sample.namelist():
            copy.writestr(name, sample.read(name).replace(old, new, name == member))
    return out.getvalue()


@pytest.mark.parametrize("kind", ["xlsx", "ods", "xls"])
def test_typed_cells_are_read_from_each_sheet_that_is_shown(imported, kind):
    records, problems = imported((SAMPLES / f"agenda.{kind}").read_bytes())
    names = ("title", "start_date", "start_time", "price_min", "status")
    assert [tuple(map(one.get, names)) for one in records] == [
        ("Hamlet", "2027-03-05", "20:30", 12.5, "scheduled"),
        ("Bal", "2027-03-12", "21:00", 0, "scheduled"),
        ("Loto", "2027-03-19", "20:30", 8, "scheduled"),
        ("Foire", "2027-04-02", "10:00", None, "scheduled"),
        ("Cirque", "2027-04-09", None, None, "cancelled"),
    ]
    assert list(problems) == ["3 of sheet 'Avril'"]


def test_a_date_that_is_merged_downwards_is_that_of_each_row(imported):
    merged = b'</sheetData><mergeCells><mergeCell ref="B5:B6"/></mergeCells>'
    records, _ = imported(edited("xlsx", MARCH, b"</sheetData>", merged))
    assert records[2]["start_date"] == "2027-03-12"


def far_cell(at):
    return edited("xlsx", MARCH, b"</sheetData>", b'<row><c r="%s"><v>1</v></c></row></sheetData>' % at)


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (lambda: far_cell(b"XFD1048576"), "too large"),
        (lambda: far_cell(b"CA1048576"), "too large"),
        (lambda: edited("xlsx", MARCH, b"<sheetData>", b" " * 100_000_001), "more than 100 MB"),
        (lambda: edited("ods", "content.xml", b"12.5", b"douze"), "cannot be read"),
        (lambda: (SAMPLES / "agenda.xlsx").read_bytes()[:-30], "damaged"),
        (lambda: (SAMPLES / "agenda.xls").read_bytes()[:600], "cannot be read"),
    ],
)
def test_a_workbook_that_is_vast_or_damaged_is_refused(imported, body, said):
    with pytest.raises(InputError, match=said):
        imported(body())


@given(st.times(), st.integers(-400, 400))
def test_a_time_that_is_a_rounding_error_off_keeps_its_minute(moment, error):
    since_midnight = timedelta(hours=moment.hour, minutes=moment.minute, milliseconds=error)
    exact = datetime.combine(datetime.fromisoformat("2027-03-05"), time()) + since_midnight
    assert written(since_midnight) == written(exact.time()) == written(exact)[11:] == f"{moment:%H:%M}"
