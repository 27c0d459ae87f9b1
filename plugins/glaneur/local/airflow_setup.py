"""Makes Airflow's keys, tables and pool. When they are all there, it costs one query."""

import json
import subprocess
from importlib.metadata import version

import psycopg
from psycopg import sql

from glaneur.errors import ServiceError, first_line
from glaneur.local import airflow_keys
from glaneur.local.airflow import airflow_folder
from glaneur.local.airflow_config import SCHEMA, airflow_command, database_url
from glaneur.local.process import complete
from glaneur.local.service import Say
from glaneur.settings import Settings

MODEL_POOL = "glaneur_model"
STEP = "airflow-setup"


def set_up(settings: Settings, model_slots: int, say: Say) -> None:
    airflow_keys.generate(airflow_folder(settings))
    wanted = {"version": version("apache-airflow-core"), "model_slots": model_slots}
    schema = sql.Identifier(SCHEMA)
    try:
        with psycopg.connect(database_url(settings), autocommit=True, connect_timeout=10) as db:
            # What was done is noted on the schema itself, so that it holds for a restored database too.
            noted = db.execute("SELECT obj_description(to_regnamespace(%s), 'pg_namespace')", [SCHEMA])
            done = _parse_note(noted.fetchall()[0][0])
            if done == wanted:
                return
            if done.get("version") != wanted["version"]:
                say("Migrating Airflow's tables")
                db.execute(sql.SQL("CREATE SCHEMA IF NOT EXISTS {}").format(schema))
                complete(airflow_command(settings, STEP, "db", "migrate"), settings.home)
            if not done or _pool_slots(settings) in (None, done["model_slots"]):
                pool = ("pools", "set", MODEL_POOL, str(model_slots), "Tasks that ask the model")
                complete(airflow_command(settings, STEP, *pool), settings.home)
            db.execute(sql.SQL("COMMENT ON SCHEMA {} IS {}").format(schema, json.dumps(wanted)))
    except psycopg.Error as error:
        raise ServiceError(f"PostgreSQL cannot hold Airflow's tables: {first_line(error)}") from error


def _parse_note(comment: str | None) -> dict[str, object]:
    return dict(json.loads(comment)) if comment and comment.startswith('{"version"') else {}


def _pool_slots(settings: Settings) -> int | None:
    command = airflow_command(settings, STEP, "pools", "get", MODEL_POOL, "--output=json")
    answer = subprocess.run(command.arguments, env=command.environment, capture_output=True, text=True)
    # Its log lines come first, on the same stream.
    return None if answer.returncode else int(json.loads(answer.stdout.splitlines()[-1])[0]["slots"])
