"""The audit finds each kind of damage, and maintenance removes logs and nothing else."""

import os
from datetime import UTC, datetime, timedelta
from io import BytesIO

from glaneur.store import bucket, task_logs
from glaneur.store.blobs import blob_key


def problems(project, *options, status=1):
    return {one["kind"]: one["count"] for one in project.json("audit", *options, status=status)["problems"]}


def alerts(project):
    return set(
        project.column("select subject from incidents where kind = 'failed_audit' and closed_at is null")
    )


def test_each_kind_of_damage_is_found_and_its_alert_closes_once_mended(town, receiver):
    town.run()
    assert problems(town, status=0) == {}
    blobs = town.workspace.blobs
    lost, altered = town.column("select sha256 from fetches where purpose = 'document' order by id limit 2")
    bodies = [blobs.get(lost), blobs.get(altered)]
    bucket.remove(blobs, blob_key(lost))
    blobs.client.put_object(Bucket=blobs.bucket, Key=blob_key(altered), Body=bodies[1][::-1])
    blobs.put(b"left by a worker that died")
    bucket.remove(blobs, "feeds/notices.jsonl")
    town.rows(
        """
        update documents set state = 'fetched', first_listed_at = now() - interval '3 days' where id = 1;
        update outbox set delivered_at = null, created_at = now() - interval '2 days' where id = 1;
        update outbox set key = '-' || key where id = 2
        """
    )
    alerted = {"missing_blobs", "damaged_blobs", "unannounced_items", "stale_feeds"}
    assert problems(town, "--quick") == dict.fromkeys(
        (*alerted, "stuck_documents", "undelivered_messages"), 1
    )
    assert alerts(town) == alerted

    for body in bodies:
        blobs.put(body)
    town.rows("update outbox set key = substr(key, 2) where id = 2")
    town.run()
    assert problems(town, status=0) == {}
    assert alerts(town) == set()


def test_a_forgotten_image_that_is_back_in_the_bucket_is_found_and_can_be_erased_again(town, web):
    picture = b"\x89PNG\r\n\x1a\n" + b"portrait" * 8
    web.pages["/1"] |= {"scan": f"{web.url}/1.png"}
    web.pages["/1.png"] = picture
    town.run()
    town.glaneur("forget", f"{web.url}/1.png")
    sha256 = town.workspace.blobs.put(picture)
    assert problems(town, "--quick") == {"unerased_blobs": 1}
    assert alerts(town) == {"unerased_blobs"}

    town.glaneur("forget", blob_key(sha256), "--yes")
    assert problems(town, status=0) == {}
    assert alerts(town) == set()


def test_only_old_task_logs_leave_the_bucket(project):
    blobs, now = project.workspace.blobs, datetime.now(UTC)
    blobs.ensure_bucket()
    keys = ["feeds/a.csv", "logs.txt", "logs/dag_id=site.a/attempt=1.log/1", "reports/logs/a.html"]
    for key in keys:
        blobs.replace(key, BytesIO(b"."), "text/plain")
    assert task_logs.delete_older(project.settings.home, blobs, now - timedelta(days=1)) == 0
    assert task_logs.delete_older(project.settings.home, blobs, now + timedelta(days=1)) == 1
    assert [one["Key"] for one in bucket.objects(blobs, "")] == keys[:2] + keys[3:]


def test_maintenance_removes_old_logs_but_the_last_runs_and_nothing_else(town):
    town.check()
    town.check()
    town.rows("update log_lines set logged_at = now() - interval '91 days'")
    logs = town.settings.home / "airflow" / "logs"
    for name in ("old", "new"):
        (logs / name).mkdir(parents=True)
        (logs / name / "attempt=1.log").write_text("")
    os.utime(logs / "old" / "attempt=1.log", (0, 0))

    def holdings():
        tables = town.column("select tablename from pg_tables where schemaname = 'glaneur'")
        keys = [one["Key"] for one in bucket.objects(town.workspace.blobs, "")]
        counts = {table: town.count(table) for table in set(tables) - {"log_lines", "touched_documents"}}
        return keys, counts, set(town.rows("select * from touched_documents"))

    before = holdings()
    assert town.json("maintain")["task_logs"] == 1
    assert town.column("select distinct run_id from log_lines") == [2]
    assert [folder.name for folder in logs.iterdir()] == ["new"]
    assert holdings() == before
    assert town.count("touched_documents") == len(before[-1]) > 0
