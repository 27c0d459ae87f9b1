"""Counts false alerts and caught faults, for Glaneur and for the rule "alert when nothing is new"."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from .faults import KINDS
from .nights import Night

Rule = Callable[[Night], bool]
RULES: dict[str, Rule] = {
    "Glaneur": lambda night: bool(night.raised),
    "Zero new": lambda night: not night.new,
}


@dataclass(frozen=True)
class Episode:
    """The nights of one fault."""

    kind: str
    nights: Sequence[Night]

    def caught_at(self, rule: Rule) -> int | None:
        """Return on which of its runs it was first raised, counting from 1."""
        return next((run for run, night in enumerate(self.nights, 1) if rule(night)), None)

    @property
    def first_served(self) -> int | None:
        return self.caught_at(lambda night: night.fault_was_served)

    def is_prompt(self, rule: Rule, first: int = 1) -> bool:
        return (self.caught_at(rule) or 99) <= first + 1


def episodes(seasons: Sequence[Sequence[Night]]) -> list[Episode]:
    faults = defaultdict(list)
    for season, nights in enumerate(seasons):
        for night in nights:
            if night.fault:
                faults[season, night.site, night.fault].append(night)
    return [Episode(fault.kind, nights) for (_, _, fault), nights in faults.items()]


def ratio(flags: Sequence[object]) -> str:
    hits = sum(map(bool, flags))
    return f"{hits / max(len(flags), 1):.2%} ({hits} of {len(flags)})"


def report(seasons: Sequence[Sequence[Night]]) -> Iterator[str]:
    healthy = [night for nights in seasons for night in nights if not night.fault]
    faults = episodes(seasons)
    sudden = [fault for fault in faults if KINDS[fault.kind].sudden]
    served = [(fault, first) for fault in sudden if (first := fault.first_served)]
    measures: dict[str, Callable[[Rule], Sequence[object]]] = {
        "Healthy runs with a false alert": lambda rule: [rule(night) for night in healthy],
        "Faults caught": lambda rule: [fault.caught_at(rule) for fault in faults],
        "Those on a site with 5 or more things to come": lambda rule: [
            fault.caught_at(rule) for fault in faults if fault.nights[0].upcoming >= 5
        ],
        "Sudden faults caught by the second run": lambda rule: [fault.is_prompt(rule) for fault in sudden],
        "The same, from the first run that was served the fault": lambda rule: [
            fault.is_prompt(rule, first) for fault, first in served
        ],
    }
    yield f"| | {' | '.join(RULES)} |\n|---|---|---|"
    for name, measure in measures.items():
        yield f"| {name} | {' | '.join(ratio(measure(rule)) for rule in RULES.values())} |"
    yield "\n| Fault | Injected | Caught | By the second run | Median run |\n|---|---|---|---|---|"
    for kind in KINDS:
        runs = [fault.caught_at(RULES["Glaneur"]) for fault in faults if fault.kind == kind]
        caught = [run for run in runs if run]
        middle = f"{median(caught):g}" if caught else ""
        yield f"| {kind} | {len(runs)} | {len(caught)} | {sum(run <= 2 for run in caught)} | {middle} |"
    yield f"\nFalse alerts: {dict(Counter(kind for night in healthy for kind, _ in night.raised))}"
    yield f"Healthy runs that ended with an alert open, old or new: {ratio([n.still_open for n in healthy])}"


def mistakes(seasons: Sequence[Sequence[Night]]) -> Iterator[str]:
    for nights in seasons:
        for night in nights:
            for kind, message in () if night.fault else night.raised:
                yield f"False, {night.site} on night {night.number}, {kind}: {message}"
    for fault in episodes(seasons):
        run, first = fault.caught_at(RULES["Glaneur"]), fault.nights[0]
        if not run or (KINDS[fault.kind].sudden and run > 2):
            sizes = f"{first.upcoming} things to come"
            yield (
                f"{f'Caught on run {run}' if run else 'Missed'}, {first.site} from night {first.number}: "
                f"{fault.kind} ({sizes}, first served on run {fault.first_served})"
            )
