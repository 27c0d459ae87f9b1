"""A night and each shared DAG, with the usual number of sites and with ten times as many."""

from collections.abc import Iterator
from contextlib import closing

from glaneur.local.airflow import access
from glaneur.local.demo.scheduler import Scheduler
from glaneur.local.services import ensure
from glaneur.names import site_dag_id
from rows.bench import GLANEUR, Bench, Result
from rows.night import PAGES, SITES
from rows.scheduled import run_all, wait_for_dags, wait_for_rest
from rows.sites import invented_page, town
from rows.timing import timed

SHARED_DAGS = [f"glaneur.{name}" for name in ("publish", "watch", "maintenance", "audit", "digest")]


def many_sites(bench: Bench) -> Iterator[Result]:
    usual, large = seconds(bench, SITES), seconds(bench, 10 * SITES)
    for name, small in usual.items():
        yield Result(
            f"{name}, {SITES} sites then ten times as many",
            f"{small:.1f} s, then {large[name]:.1f} s",
            "",
            "at most 10× the time",
            large[name] <= 10 * small,
        )


def seconds(bench: Bench, sites: int) -> dict[str, float]:
    found, site_dags = {}, [site_dag_id(f"venue_{number}") for number in range(sites)]
    with town(sites, bench.scaled(PAGES), invented_page) as place:
        for night in ("first", "quiet"):
            found[f"`glaneur run`, a {night} night"] = timed([GLANEUR, "run"], place.settings).seconds
        login = access(ensure(place.settings, "airflow"))
        with closing(Scheduler(login.url, login.username, login.password)) as api:
            wait_for_dags(api, [*SHARED_DAGS, *site_dags])
            for name, dag_ids in {"A quiet night": site_dags, **{one: [one] for one in SHARED_DAGS}}.items():
                wait_for_rest(api)
                found[f"{name} under Airflow"] = run_all(api, dag_ids, place.settings)["seconds"]
    return found
