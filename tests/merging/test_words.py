"""The vocabulary's words, as dbt is given them."""

import jinja2
import pytest

from glaneur.datasets import dbt_words
from glaneur.datasets.dbt import Project
from glaneur.datasets.events import DATASET
from glaneur.settings import Settings


def use(monkeypatch, *words):
    monkeypatch.setattr(dbt_words, "lists_in", lambda table: {table: list(words)})
    return jinja2.Template(dbt_words.words_macro()).module.vocabulary


def test_words_are_spelled_as_sql_compares_them(monkeypatch):
    vocabulary = use(monkeypatch, "Œuvres", "reporté", "Mars")
    assert vocabulary("merging") == "mar|oeuvre|reporte"
    assert vocabulary("merging_as_written") == "[œŒ]uvres|mars|report[éÉ]"
    with pytest.raises(jinja2.UndefinedError):
        vocabulary("unknown")


@pytest.mark.parametrize("word", ["", "a,b", "a|b", "l'an", "{{ x }}"])
def test_a_word_that_sql_would_misread_is_refused(monkeypatch, word):
    with pytest.raises(ValueError, match="vocabulary"):
        use(monkeypatch, word)


def test_a_new_word_rebuilds_but_a_new_order_does_not(monkeypatch):
    def fingerprint(*words):
        use(monkeypatch, *words)
        return Project.of(DATASET, Settings(_env_file=None)).fingerprint

    assert fingerprint("un", "deux") == fingerprint("deux", "un") != fingerprint("un")
