"""A small version of benchmarks/simulation: the real stages and rules, on a few short lives."""

from random import Random

import pytest

from benchmarks.simulation.faults import KINDS, Fault, plan_faults
from benchmarks.simulation.nights import live
from benchmarks.simulation.scoring import RULES, episodes, report
from benchmarks.simulation.world import SITES, Site, Thing, make_site


def steady(kind, days, holiday=range(0), launch=10_000):
    """A site with one thing on each of these days, announced a month ahead or at its launch."""
    site = Site(kind, kind, 1, 10, 1, 1, True, 0.2, holiday, launch)
    for number, day in enumerate(days):
        announced = launch if day > launch else day - 30
        site.things.append(Thing(number, f"Spectacle {day}", day, announced, 9, None, lot=number * 0.37 % 1))
    return site


def season(project, site, nights, *faults):
    return list(live(project.workspace, [site], {site.name: list(faults)}, nights, seed=1))


def test_a_summer_break_and_a_launch_raise_nothing_where_zero_new_cries_every_night(project):
    site = steady("pages", [*range(2, 14, 2), *range(75, 300, 15)], range(14, 75), launch=60)
    nights = season(project, site, 62)
    assert (nights[40].listed, nights[60].new) == (0, 15)
    assert not any(night.raised for night in nights)
    assert sum(map(RULES["Zero new"], nights)) == 60


@pytest.mark.parametrize(
    ("site", "fault", "kind", "within"),
    [
        ("pages", Fault("field vanishes", 3, 1), "failed_quality_check", 2),
        ("pages", Fault("event pages blocked or emptied", 3), "failing_documents", 2),
        ("feed", Fault("link to the next page lost", 2), "failed_quality_check", 1),
        ("feed", Fault("stale cache", 14), "silent_site", 9),
        ("feed", Fault("slow decline", 6), "declining_site", 20),
    ],
)
def test_a_silent_fault_is_caught_and_nothing_before_it(project, site, fault, kind, within):
    nights = season(project, steady(site, range(1, 80, 2)), fault.start + within, fault)
    assert not any(night.raised for night in nights[: fault.start])
    (episode,) = episodes([nights])
    first_kind, message = nights[fault.start + episode.caught_at(RULES["Glaneur"]) - 1].raised[0]
    assert first_kind == kind
    assert all(words in message for words in ("version 1", "Last good blob", "First bad blob", "`glaneur "))
    assert "| Faults caught | 100.00% (1 of 1) |" in "\n".join(report([nights]))


def test_a_seed_gives_the_same_sites_and_every_kind_of_fault():
    def world():
        random = Random(5)
        sites = [make_site(number, *profile, 120, random) for number, profile in enumerate(SITES)]
        return sites, plan_faults(sites, 120, 3, random)

    sites, faults = world()
    assert (sites, faults) == world()
    assert len(sites) == 25
    assert {fault.kind for some in faults.values() for fault in some} == KINDS.keys()
