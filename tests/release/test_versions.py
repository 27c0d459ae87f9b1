"""`glaneur replay --stale` trusts the numbers in a recipe, so no reader's output may change without them."""

import json
from copy import deepcopy

import pytest

from tests.release import fingerprints
from tests.release.fingerprints import COMMAND, RECORD, objections, refresh, unguarded

READER = "events.html"


@pytest.fixture(scope="module")
def measured():
    return fingerprints.measure()


@pytest.fixture
def recorded():
    return json.loads(RECORD.read_bytes())


@pytest.fixture
def record(tmp_path):
    copy = tmp_path / RECORD.name
    copy.write_bytes(RECORD.read_bytes())
    return copy


@pytest.mark.parametrize("reader", fingerprints.versions())
def test_a_readers_output_changes_only_with_its_number(reader, recorded, measured):
    if reader in recorded and (reasons := list(objections(reader, recorded[reader], measured[reader]))):
        pytest.fail("\n".join(reasons), pytrace=False)
    if recorded.get(reader) != measured[reader]:
        pytest.fail(
            f"{reader} has a new number or new inputs. Run `{COMMAND}` to record them.", pytrace=False
        )


def test_every_number_is_guarded(measured):
    assert list(unguarded(measured)) == []


def changed(recorded, *parts):
    """Return the record as if these parts had changed for one input that a model is asked about."""
    altered = deepcopy(recorded)
    asked = next(one for one in altered[READER]["inputs"].values() if "prompt" in one)
    asked.update(dict.fromkeys(parts, "different"))
    return altered


@pytest.mark.parametrize(
    ("parts", "number", "wrong_number"),
    [
        (["capture", "checks"], "capture", "checks"),
        (["prompt", "checks"], "prompt", "checks"),
        (["checks"], "checks", "capture"),
    ],
)
def test_a_change_is_recorded_only_once_its_own_number_is_raised(
    recorded, record, parts, number, wrong_number
):
    altered = changed(recorded, *parts)
    for _ in range(2):
        with pytest.raises(SystemExit, match=f"raise `{number}`"):
            refresh(altered, record)
        altered[READER]["versions"][wrong_number] += 1
    assert record.read_bytes() == RECORD.read_bytes()

    altered[READER]["versions"][number] += 1
    refresh(altered, record)
    assert json.loads(record.read_bytes()) == altered


def test_an_input_may_be_added_but_not_edited_or_removed(recorded, record):
    with pytest.raises(SystemExit, match="edited or removed"):
        refresh(changed(recorded, "input", "checks"), record)
    name, parts = recorded[READER]["inputs"].popitem()
    with pytest.raises(SystemExit, match="edited or removed"):
        refresh(recorded, record)

    recorded[READER]["inputs"] |= {name: parts, "one more": parts}
    refresh(recorded, record)
    assert json.loads(record.read_bytes()) == recorded


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda reader: reader["versions"].update(checks=0), "never goes down"),
        (lambda reader: reader["versions"].update(gazetteer=1), "nothing guards `gazetteer`"),
        (lambda reader: reader["inputs"].clear(), "has no inputs"),
    ],
)
def test_a_number_that_falls_or_that_no_input_guards_is_refused(recorded, record, change, reason):
    change(recorded[READER])
    with pytest.raises(SystemExit, match=reason):
        refresh(recorded, record)
