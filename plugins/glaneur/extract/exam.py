"""Tests a model on a few pages whose answers are known, to find the fields on which it can be trusted."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from glaneur.capture.content import Capture
from glaneur.capture.words import squeeze
from glaneur.extract.model import Model
from glaneur.extract.quotes import VERDICT, Answer, Questionnaire


@dataclass(frozen=True)
class ExamPage:
    page: Capture
    answers: Mapping[str, tuple[str, str] | None] | None
    """By field, the least that a right quote holds and the most. None for a page that is not relevant."""

    def mistakes(self, answer: Answer) -> set[str]:
        wrong = set() if answer.relevant == (self.answers is not None) else {VERDICT}
        for name, bounds in (self.answers or {}).items():
            quote = squeeze(answer.quotes.get(name, ""))
            if not (squeeze(bounds[0]) in quote in squeeze(bounds[1]) if bounds else name in answer.absent):
                wrong.add(name)
        return wrong


@dataclass(frozen=True, eq=False)
class Exam:
    questionnaire: Questionnaire
    pages: tuple[ExamPage, ...]

    @property
    def fields(self) -> tuple[str, ...]:
        return (VERDICT, *self.questionnaire.fields)

    @cached_property
    def key(self) -> str:
        """A hash of the questions and answers, since a result holds only for these very ones."""
        pages = [(one.page.shown, one.answers) for one in self.pages]
        return hashlib.sha256(repr((self.questionnaire.instructions, pages)).encode()).hexdigest()

    def trusted(self, model: Model) -> frozenset[str]:
        """Return the fields that the model never got wrong, setting the exam only if that is not known."""
        model.asker.consultations += 1
        with model.lock:
            return model.trusted[self.key] if self.key in model.trusted else self.sit(model)

    def sit(self, model: Model) -> frozenset[str]:
        model.trusted[self.key] = self._passed(model)
        return model.trusted[self.key]

    def _passed(self, model: Model) -> frozenset[str]:
        passed = set(self.fields)
        for one in self.pages:
            passed -= one.mistakes(self.questionnaire.ask(model, one.page))
            # A model that fails half of the fields owes the others to luck.
            if len(passed) <= len(self.fields) / 2:
                return frozenset()
        return frozenset(passed)
