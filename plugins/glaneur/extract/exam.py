"""A model earns trust, field by field, on a few pages whose answers are known."""

from collections.abc import Mapping
from dataclasses import dataclass

from glaneur.capture.content import Capture
from glaneur.capture.words import squeeze
from glaneur.extract.model import Model
from glaneur.extract.quotes import VERDICT, Answer, Questionnaire


@dataclass(frozen=True)
class Paper:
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
    papers: tuple[Paper, ...]

    def trusted(self, model: Model) -> frozenset[str]:
        """Return the fields that the model never got wrong. The reply cache makes a second sitting free."""
        if self not in model.trusted:
            model.trusted[self] = self._sit(model)
        return model.trusted[self]

    def _sit(self, model: Model) -> frozenset[str]:
        fields = {VERDICT, *self.questionnaire.fields}
        passed = set(fields)
        for paper in self.papers:
            passed -= paper.mistakes(self.questionnaire.ask(model, paper.page))
            # A model that fails half of the fields owes the others to luck.
            if len(passed) <= len(fields) / 2:
                return frozenset()
        return frozenset(passed)
