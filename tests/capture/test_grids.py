import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur.capture.content import Raw
from glaneur.capture.html import capture_html

DAYS = ["Mer 6", "Jeu 7", "Ven 8"]


def captured(table):
    return capture_html(Raw(f"<h1>Films</h1><table>{table}</table>".encode(), "https://a.example/"))


def lines(*rows):
    """Capture a table whose first row is its header. "|" parts the cells."""
    cells = (
        "".join(f"<{'td' if at else 'th'}>{cell}" for cell in row.split("|")) for at, row in enumerate(rows)
    )
    return captured("".join(f"<tr>{row}" for row in cells)).body.split("\n")[1:]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["Mer 6|Jeu<br>7|Ven 8", "-|<p>14h</p><p>20h30</p>|"], ["Jeu 7 14h 20h30"]),
        (["Film|06/01|07/01", "Nord||20h", "Sud||"], ["Nord 07/01 20h", "Sud"]),
        (["|Sam|Dim", "|9|10", "20h|Nord|Sud"], ["20h Sam 9 Nord", "20h Dim 10 Sud"]),
        (["Mer 6|Jeu 7", "20h|", "Mer 13|Jeu 14", "|18h"], ["Mer 6 20h", "Jeu 14 18h"]),
        (["|Salle 1|Salle 2", "Jeu 7||20h"], ["Jeu 7 Salle 2 20h"]),
        (["|10h|14h|16h", "Cour||Bal|"], ["Cour 14h Bal"]),
    ],
)
def test_each_filled_cell_of_a_grid_has_its_headings(rows, expected):
    assert lines(*rows) == expected


@pytest.mark.parametrize(
    "rows",
    [
        ["Date|Début|Fin", "Jeu 7|20h|22h", "Ven 8|20h|"],
        ["Date|Lieu|Prix", "Jeu 7|Halle|5 €"],
        ["Stage|Du|Au", "Danse|6 mars|8 mars", "Chant|Complet|Complet"],
        ["Du|Au", "6 mars|8 mars", "9 mars|12 mars", "Été|À venir"],
        ["Lun|Mar|Mer", "1|2|3", "8|9|10", "15|16|17"],
    ],
)
def test_an_ordinary_table_keeps_its_rows(rows):
    assert lines(*rows) == [row.replace("|", " ").strip() for row in rows]


def test_spans_shift_no_cell_and_links_are_kept():
    found = captured(
        "<tr><th><th>Mer 6<th>Jeu 7<tr><th rowspan=2>Nord<td><td><a href=/billet>20h</a><tr><td colspan=2>22h"
    )
    assert found.body == "Films\nNord Jeu 7 20h\nNord Mer 6, Jeu 7 22h"
    assert found.links == {"https://a.example/billet": "20h"}


@given(st.lists(st.lists(st.sampled_from(["", "18h", "20h30"]), min_size=3, max_size=3), max_size=4))
def test_every_time_stays_with_its_film_and_day(grid):
    rows = [f"Film {at}|{'|'.join(times)}" for at, times in enumerate(grid)]
    assert [line for line in lines("|".join(["", *DAYS]), *rows) if "h" in line] == [
        f"Film {at} {day} {time}"
        for at, times in enumerate(grid)
        for day, time in zip(DAYS, times, strict=True)
        if time
    ]
