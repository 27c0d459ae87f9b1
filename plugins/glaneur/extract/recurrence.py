"""Find written rules such as "le premier samedi du mois, sauf en août", and the days that they give."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime, time

from dateutil import rrule  # type: ignore[import-untyped]

from glaneur.extract.dates import WrittenDate
from glaneur.extract.page_text import PageText
from glaneur.extract.rule_clauses import DAYS, EXCEPTING, OPENERS, Clause, clauses
from glaneur.extract.rule_tokens import ORDINALS, Token
from glaneur.extract.times import WrittenTime

EXCEPTABLE = (*DAYS, *ORDINALS, "date", "month", "holidays", "school_holidays", "every")


@dataclass
class Slot:
    """Some days of the week, and their times."""

    weekdays: tuple[int, ...]
    """Monday is 0."""
    nth: tuple[int, ...] = ()
    """Which of them in a month, where the last is -1. Empty for all."""
    times: list[WrittenTime] = field(default_factory=list)
    is_run: bool = False
    """Whether it is written as a stretch: "du mardi au samedi", "tous les jours", "le week-end"."""
    day: int | None = None
    """The number in "samedi 6", which is one day and no habit."""

    def days(self, first: date, last: date, weeks: int = 1) -> list[date]:
        """Return its days from `first` to `last`, in one week out of `weeks`."""
        named = [rrule.weekday(day, nth) for day in self.weekdays for nth in self.nth or (None,)]
        rule = rrule.rrule(
            rrule.MONTHLY if self.nth else rrule.WEEKLY,
            dtstart=datetime.combine(first, time()),
            until=datetime.combine(last, time()),
            interval=weeks,
            wkst=first.weekday(),
            byweekday=named,
        )
        return [moment.date() for moment in rule]


@dataclass
class Rule:
    start: int
    end: int
    sentence: range
    """The offsets from the start of its first sentence to where it ends in that one."""
    subject: list[str] = field(default_factory=list)
    """The other words that lead to it, since its sentence's start or last date."""
    rest: list[str] = field(default_factory=list)
    """The other words that follow its days."""
    slots: list[Slot] = field(default_factory=list)
    months: list[Token] = field(default_factory=list)
    dates: list[WrittenDate] = field(default_factory=list)
    """Those that it names, other than its exceptions."""
    closed: list[Slot] = field(default_factory=list)
    closed_dates: list[WrittenDate] = field(default_factory=list)
    closed_months: set[int] = field(default_factory=set)
    marks: set[str] = field(default_factory=set)
    """What else it says.

    "habit": it says that it repeats. "open": it speaks of opening. "fortnightly". "season": it holds in
    a part of the year with no clear ends. "holidays" and "not_holidays": public ones. "term": not in
    school holidays. "unread_exception". "unclear": its days cannot be worked out.
    """


def find_rules(page: PageText, rows: range | None = None) -> list[Rule]:
    """Return the rules on some lines of a page, whatever they are about."""
    start, end = (0, len(page.text)) if rows is None else (page.offset(rows.start), page.offset(rows.stop))
    return [_Parser(page, one).rule() for one in clauses(page, start, min(end, len(page.text)))]


class _Parser:
    def __init__(self, page: PageText, clause: Clause) -> None:
        self._page, self._tokens = page, clause.tokens
        known = [one for one in clause.tokens if one.kind not in ("word", "stop")]
        self._rule = Rule(known[0].start, known[-1].end, clause.sentence)
        self._kinds = {one.kind for one in clause.tokens}
        self._begun = self._excepting = self._excepted = False
        self._nth: list[int] = []
        self._untimed: list[Slot] = []
        self._timed: list[Slot] = []
        self._leading: list[WrittenTime] = []
        self._leading_used = False

    def rule(self) -> Rule:
        edge = Token("stop", 0, 0)
        padded = [edge, *self._tokens, edge, edge]
        for before, token, after in zip(padded, padded[1:], padded[2:], strict=False):
            self._take(before, token, after)
            self._begun |= token.kind in OPENERS or len(token.numbers) > 1
        rule, kinds = self._rule, self._kinds
        counted = [one for one in rule.slots + rule.closed if one.nth]
        if (
            "irregular" in kinds
            or ("monthly" in kinds and not counted)
            or ("fortnightly" in kinds and counted)
        ):
            rule.marks.add("unclear")
        if kinds & {"every", "monthly", "fortnightly"}:
            rule.marks.add("habit")
        rule.marks |= kinds & {"open", "fortnightly", "term"}
        return rule

    def _take(self, before: Token, token: Token, after: Token) -> None:
        rule = self._rule
        if token.kind in ("stop", "open", "including"):
            self._end_exception()
            if token.kind == "stop":
                self._end_sentence()
        elif token.kind in EXCEPTING:
            self._begin_exception(token, after)
        elif token.kind in ORDINALS:
            self._nth += [ORDINALS[token.kind]] if after.kind in (*ORDINALS, *DAYS) else []
            rule.marks |= {"unclear"} if before.kind in DAYS and not self._nth else set()
        elif token.time:
            self._take_time(before, token.time)
        elif self._excepting:
            self._take_exception(before, token, after)
        elif token.kind in DAYS:
            self._take_days(before, token)
        elif token.date:
            rule.dates.append(token.date)
            rule.subject = rule.subject if self._begun else []
        elif token.kind == "word":
            (rule.rest if self._begun else rule.subject).append(self._page.text[token.start : token.end])
        else:
            self._take_period(before, token, after)

    def _take_period(self, before: Token, token: Token, after: Token) -> None:
        marks, included = self._rule.marks, "including" in (before.kind, after.kind)
        if token.kind == "month" and (len(token.numbers) > 1 or "word" not in (before.kind, after.kind)):
            self._rule.months.append(token)
            is_a_limit = before.kind in ("since", "until", "between") and len(token.numbers) == 1
            marks |= {"season"} if is_a_limit else set()
        elif token.kind in ("season", "school_holidays") and not included:
            marks.add("season")
        elif token.kind == "holidays":
            marks.add("holidays")

    def _slot(self, token: Token) -> Slot:
        nth, self._nth = tuple(dict.fromkeys(self._nth)), []
        # "Every second Tuesday" may be each fortnight, and "le dernier dimanche" is one day.
        is_monthly = "monthly" in self._kinds or token.plural or len(nth) > 1
        if nth and not is_monthly and ("every" not in self._kinds or nth[0] in (2, 3, 4)):
            self._rule.marks.add("unclear")
        if nth and token.kind == "run":
            self._rule.marks.add("unclear")
        return Slot(token.numbers, nth, is_run=token.kind == "run", day=token.day)

    def _take_days(self, before: Token, token: Token) -> None:
        slot = self._slot(token)
        if before.kind == "weekday" and self._rule.slots and not slot.nth:
            slot.nth = self._rule.slots[-1].nth
        if before.kind == "part_of_day":
            self._untimed = []
        if (token.plural and not token.day) or slot.nth:
            self._rule.marks.add("habit")
        self._rule.slots.append(slot)
        self._timed = []
        if self._leading:
            slot.times, self._leading_used = self._leading, True
        else:
            self._untimed.append(slot)

    def _take_time(self, before: Token, written: WrittenTime) -> None:
        if self._excepting and self._excepted and not self._untimed and before.kind in DAYS:
            # In "fermé le lundi de 12h à 14h" the day is not closed.
            self._rule.marks.add("unclear")
        was_excepting = self._excepting
        self._end_exception()
        if before.kind in ("until", "not_a_start") or (was_excepting and not self._untimed):
            return
        if self._untimed:
            self._timed, self._untimed, times = self._untimed, [], [written]
            for slot in self._timed:
                slot.times = times
        elif self._timed:
            times = self._timed[0].times
            if "between" in self._kinds and before.time and not times[-1].until:
                times[-1] = replace(times[-1], end=written.end, until=written.at)
            elif before.time is times[-1] or (before.kind == "stop" and written.at > times[-1].at):
                times.append(written)
            elif before.kind in ("month", "season", "date"):
                self._rule.marks.add("unclear")
        elif self._leading_used:
            self._leading, self._leading_used = [written], False
        else:
            self._leading.append(written)

    def _begin_exception(self, token: Token, after: Token) -> None:
        self._end_exception()
        gap = self._page.folded[token.end : after.start]
        has_object = after.kind in EXCEPTABLE and not set(gap) & set(",;/|")
        if token.kind == "closed" and self._untimed and not has_object:
            # "Lundi : fermé" names its days first.
            del self._rule.slots[-len(self._untimed) :]
            self._rule.closed += self._untimed
            self._untimed = []
        else:
            self._excepting, self._excepted = True, False

    def _take_exception(self, before: Token, token: Token, after: Token) -> None:
        rule = self._rule
        if token.kind == "run" and self._excepted and not rule.slots:
            self._end_exception()
            self._take_days(before, token)
        elif token.kind in DAYS:
            slot = self._slot(token)
            if token.day or after.kind == "part_of_day":
                rule.marks.add("unread_exception")
            else:
                rule.closed.append(slot)
        elif token.date and before.kind in ("since", "until"):
            rule.dates.append(token.date)
            rule.marks |= set() if self._excepted else {"unclear"}
        elif token.date and token.date.until and self._excepted and before.kind in DAYS:
            rule.dates.append(token.date)
        elif token.date:
            rule.closed_dates.append(token.date)
        elif token.kind == "month":
            rule.closed_months |= set(token.numbers)
        elif token.kind in ("holidays", "school_holidays", "season"):
            named = {"holidays": "not_holidays", "school_holidays": "term", "season": "unread_exception"}
            rule.marks.add(named[token.kind])
        else:
            if token.kind == "word" and self._excepted:
                self._end_exception()
            return
        self._excepted = True

    def _end_exception(self) -> None:
        if self._excepting and not self._excepted:
            self._rule.marks.add("unread_exception")
        self._excepting = False

    def _end_sentence(self) -> None:
        if self._leading and not self._leading_used and any(one.times for one in self._rule.slots):
            self._rule.marks.add("unclear")
        self._leading, self._leading_used, self._nth = [], False, []
