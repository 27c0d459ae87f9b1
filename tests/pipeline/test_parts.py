from hypothesis import given
from hypothesis import strategies as st

from glaneur.extract.parts import assign_parts, distinct_keys

readings = st.lists(
    st.lists(st.sampled_from(["a", "b", "c", "a#1", "a#1+"]), min_size=1, max_size=5), max_size=6
)


def test_a_lone_record_keeps_its_part_when_its_key_changes():
    assert assign_parts({"5 March": "first"}, ["6 March"]) == ["first"]


@given(readings)
def test_parts_are_distinct_and_a_record_that_stays_keeps_its_own(history):
    known = {}
    for reading in history:
        keys = distinct_keys(reading)
        now = dict(zip(keys, assign_parts(known, keys), strict=True))
        assert len(set(now.values())) == len(reading)
        assert all(now[key] == known[key] for key in now.keys() & known.keys())
        known = now
