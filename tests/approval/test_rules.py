"""Which records pass, over a document's readings."""

from hypothesis import given
from hypothesis import strategies as st

from glaneur.datasets.events import DATASET
from glaneur.extract.parts import assign_parts
from glaneur.pipeline.screening.rules import fingerprint, screen_reading
from glaneur.pipeline.screening.standing import Rules, Standing
from glaneur.store.decisions import Answer


def record(title, day, doubt=None, part=None, **fields):
    part = part or f"{title} {day}"
    flags = [f"{doubt}: why"] if doubt else []
    fields = {"title": title, "start_date": f"2099-01-0{day}", "status": "scheduled", **fields}
    waits = "doubtful" if doubt else None
    return {"part": part, "part_key": part, "fields": fields, "evidence": {}, "flags": flags, "waits": waits}


def after(*readings, answers=None):
    standing = Standing("page")
    for number, records in enumerate(readings):
        standing = screen_reading(Rules.of(DATASET, answers or {}), standing, number, records)
    return standing


def shown(standing, field="start_date"):
    return sorted((one.fields["title"], str(one.fields.get(field))[-1]) for one in standing.shown.values())


def states(standing):
    return [row["state"] for row in standing.screened]


def answered(kind, *readings):
    (row,), (one,) = after(*readings).screened, [one for one in readings[-1] if one["waits"]]
    return {row["id"]: Answer(kind, fingerprint(one["fields"]))}


def test_an_approval_holds_until_the_title_or_the_date_changes():
    first = [record("A", 1, "kind", "p")]
    answers = answered("approve", first)
    assert states(after(first, [record("A", 1, "kind", "other", price_min=5)], answers=answers)) == ["passes"]
    for changed in (record("B", 1, "kind", "p"), record("A", 2, "kind", "p")):
        standing = after(first, [changed], answers=answers)
        assert (states(standing), shown(standing)) == (["waits"], [("A", "1")])


def test_a_rejected_record_stays_out_even_when_it_is_later_read_with_no_doubt():
    first = [record("A", 1, "kind")]
    assert shown(after(first, [], [record("A", 1, price_min=5)], answers=answered("reject", first))) == []


def test_a_rejected_change_keeps_what_was_published_and_bars_no_other_change():
    readings = [record("A", 1, price_min=5)], [record("A", 1, "kind", price_min=6)]
    answers = answered("reject", *readings)
    assert shown(after(*readings, answers=answers), "price_min") == [("A", "5")]
    assert shown(after(*readings, [record("A", 1, price_min=7)], answers=answers), "price_min") == [
        ("A", "7")
    ]


def test_a_record_that_has_long_waited_does_not_keep_its_neighbour_from_being_withdrawn():
    waiting = record("A", 3, "start_date")
    standing = after([record("A", 1), record("A", 2), waiting], [record("A", 1), waiting])
    assert shown(standing) == [("A", "1")]


def test_one_doubtful_cancellation_of_a_series_cancels_no_sitting_that_it_may_not_be():
    series, cancelled = (
        [record("A", day) for day in (1, 2, 3)],
        record("A", 4, "start_date", status="cancelled"),
    )
    for reading, expected in (([series[0], cancelled], 0), ([*series[:2], cancelled], 1), ([cancelled], 3)):
        kept = [one.fields["status"] for one in after(series, reading).shown.values()]
        assert (len(kept), kept.count("cancelled")) == (3, expected)


def test_a_published_record_finds_its_part_again_after_a_doubtful_reading():
    known = {"published": "p", "doubtful": "p"}
    assert assign_parts(known, ["moved"]) == ["p"]
    assert assign_parts(known, ["doubtful", "published"]) == ["doubtful", "p"]


def readings_of(doubts):
    one = st.builds(record, st.sampled_from("AB"), st.integers(1, 3), doubts, st.sampled_from("pqrs"))
    return st.lists(st.lists(one, min_size=1, unique_by=lambda one: one["part"]), min_size=1, max_size=5)


@given(readings_of(st.sampled_from([None, "title"])))
def test_clear_records_pass_and_none_that_is_doubtful_does_unanswered(readings):
    standing = after(*readings)
    assert all(standing.shown[one["part"]].record == one for one in readings[-1] if not one["waits"])
    assert not any(one.record["waits"] for one in standing.shown.values())
    assert len(set(standing.ids.values())) == len(readings[-1])


@given(readings_of(st.none()), readings_of(st.just("title")))
def test_readings_that_are_all_doubt_change_nothing(clear, doubtful):
    before, now = after(*clear).shown, after(*clear, *doubtful).shown
    assert {part: one.fields for part, one in now.items()} == {
        part: one.fields for part, one in before.items()
    }
