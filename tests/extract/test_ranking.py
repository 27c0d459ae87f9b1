from hypothesis import given
from hypothesis import strategies as st

from glaneur.extract.exam import weights
from glaneur.extract.ranking import ADVISES, DECIDES, IGNORED, LEADS, UNSTATED, Candidate, choose

CANDIDATES = st.builds(Candidate, st.sampled_from("abcd"), st.floats(-5, 6))
WEIGHTS = st.sampled_from([ADVISES, LEADS, DECIDES])


@given(st.lists(CANDIDATES), CANDIDATES | st.just(UNSTATED), WEIGHTS)
def test_the_choice_is_codes_or_the_models_and_agreement_is_never_disputed(candidates, vote, weight):
    alone, voted = choose(candidates), choose(candidates, vote, weight)
    assert choose(candidates, vote, IGNORED) == alone
    assert not alone.disputed
    assert voted.value in (alone.value, vote.value)
    assert not (voted.disputed and vote.value == alone.value)


@given(st.lists(CANDIDATES), CANDIDATES)
def test_a_better_model_never_loses_where_a_lesser_one_wins(candidates, vote):
    won = [choose(candidates, vote, weight).value == vote.value for weight in (ADVISES, LEADS, DECIDES)]
    assert won == sorted(won)


def test_a_votes_weight_follows_the_exam_field_by_field():
    middling = {"venue": (16, 13, 18), "date": (13, 16, 18), "price": (8, 5, 18)}
    assert weights(middling) == {"venue": LEADS, "date": ADVISES, "price": IGNORED}
    assert weights({"venue": (18, 13, 18), "date": (17, 18, 18)}) == {"venue": DECIDES, "date": DECIDES}
    assert weights({"venue": (2, 13, 18), "status": (16, 14, 18)}) == {"venue": IGNORED, "status": IGNORED}
