"""Merges records with Splink on DuckDB, and prints the seconds that it took, imports aside.

usage: splink_merging.py RECORDS FOLDER THRESHOLD...

RECORDS is JSON Lines of id, title, day, time, venue and city. The model is trained unless FOLDER holds one.
The clusters at each threshold are written to FOLDER, and only the first threshold is timed.
"""
# mypy: disable-error-code="import-not-found"

import sys
import time
from pathlib import Path
from typing import Any

import duckdb
import splink.comparison_library as compare
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

CLEAN = """
    create macro plain(words) as
        nullif(trim(regexp_replace(lower(strip_accents(words)), '[^a-z0-9]+', ' ', 'g')), '');
    create table records as
    select id as unique_id, plain(title) as title, day, time, plain(venue) as venue, plain(city) as city,
        list_distinct(list_filter(string_split(plain(title), ' '), lambda word: len(word) > 3)) as words
    from read_json('{file}', columns = {{
        id: 'text', title: 'text', day: 'text', time: 'text', venue: 'text', city: 'text'
    }})
"""
SHARED_WORDS = "len(list_intersect(words_l, words_r)) >= {} * greatest(least(len(words_l), len(words_r)), 1)"
TITLE = {
    "output_column_name": "title",
    "comparison_levels": [
        {"sql_condition": "title_l is null or title_r is null", "is_null_level": True},
        {"sql_condition": "title_l = title_r"},
        {"sql_condition": SHARED_WORDS.format(1)},
        {"sql_condition": SHARED_WORDS.format(0.7)},
        {"sql_condition": "jaro_winkler_similarity(title_l, title_r) >= 0.93"},
        {"sql_condition": "else"},
    ],
}
SETTINGS = SettingsCreator(
    link_type="dedupe_only",
    comparisons=[
        TITLE,
        compare.ExactMatch("day"),
        compare.ExactMatch("time"),
        compare.JaroWinklerAtThresholds("venue", [0.95, 0.8]),
    ],
    blocking_rules_to_generate_predictions=[
        block_on("day", "title"),
        block_on("day", "venue"),
        block_on("day", "city", "time"),
    ],
)


def train(linker: Any) -> None:
    linker.training.estimate_probability_two_random_records_match([block_on("day", "title")], recall=0.7)
    linker.training.estimate_u_using_random_sampling(max_pairs=1e6, seed=1)
    for rule in (block_on("day", "title"), block_on("day", "time", "venue")):
        linker.training.estimate_parameters_using_expectation_maximisation(rule)


def main(records: str, folder: str, *thresholds: str) -> None:
    started, model = time.perf_counter(), Path(folder, "model.json")
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.execute(CLEAN.format(file=records))
    table = DuckDBAPI(connection).register("records")
    linker = Linker(table, model if model.exists() else SETTINGS, log_level="ERROR")
    if not model.exists():
        train(linker)
        linker.misc.save_model_to_json(str(model))
    pairs = linker.inference.predict(threshold_match_probability=min(map(float, thresholds)))
    for threshold in thresholds:
        clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, float(threshold))
        connection.execute(
            f"copy (select list(unique_id) as ids from {clusters.physical_name} group by cluster_id) "
            f"to '{folder}/{threshold}.jsonl' (format json)"
        )
        if threshold == thresholds[0]:
            print(time.perf_counter() - started)


if __name__ == "__main__":
    main(*sys.argv[1:])
