import pytest

from tests.fuzz.fuzzing import DATA, fuzz


@pytest.mark.skipif(not DATA.exists(), reason="The recorded documents are not beside the project.")
def test_a_damaged_document_is_read_or_refused_with_a_reason():
    ends, crashes = fuzz(cases=270, seed=1)
    assert list(crashes.values()) == []
    assert len({kind for kind, end in ends if end == "read"}) == 9
