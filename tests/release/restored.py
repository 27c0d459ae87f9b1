"""A release's backup, restored by today's code, and reached only as a user can: by command, SQL and S3."""

import errno
import json
import threading
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import boto3
import psycopg
from click.testing import CliRunner
from tenacity import retry, retry_if_exception, stop_after_delay, wait_fixed

from glaneur.cli import main


class Restored:
    def __init__(self, release, settings):
        self.release, self.settings = release, settings
        self.environment = settings.environment() | {"GLANEUR_TIMEZONE": "Europe/Paris"}
        self.s3 = boto3.client(
            "s3",
            endpoint_url=settings.s3_endpoint,
            aws_access_key_id=settings.s3_access_key,
            aws_secret_access_key=settings.s3_secret_key.get_secret_value(),
            region_name="us-east-1",
        )
        self.glaneur("restore", str(release / "backup.tar.gz"))

    def said(self, name):
        """Return what the release said of its data: exports, commands, rows, counts or blobs."""
        return json.loads((self.release / f"{name}.json").read_bytes())

    def glaneur(self, *arguments, status=0):
        """Return what it printed. With `status=None`, the caller judges by that alone."""
        result = CliRunner().invoke(main, arguments, env=self.environment, catch_exceptions=False)
        assert result.exit_code in ((0, 1) if status is None else (status,)), result.output
        return result.stdout

    def json(self, *arguments, status=0):
        return json.loads(self.glaneur(*arguments, "--json", status=status))

    def export(self, *arguments):
        return [json.loads(line) for line in self.glaneur("export", *arguments).splitlines()]

    def rows(self, query):
        url = self.settings.database_url.get_secret_value()
        with psycopg.connect(url, options="-c search_path=glaneur") as db:
            return [row for (row,) in db.execute(f"select to_jsonb(found) from ({query}) as found")]

    def object(self, key):
        return self.s3.get_object(Bucket=self.settings.s3_bucket, Key=key)["Body"].read()

    def objects(self):
        """Return the text of each object of the bucket that is no blob, by its key."""
        keys = [one["Key"] for one in self.s3.list_objects_v2(Bucket=self.settings.s3_bucket)["Contents"]]
        return {key: self.object(key).decode() for key in keys if not key.startswith("blobs/")}

    def tables(self):
        """Return the text of each table by its name, dbt's too."""
        tables = self.rows(
            "select table_schema || '.' || table_name as name, "
            "query_to_xml(format('table %I.%I', table_schema, table_name), false, false, '')::text as text "
            "from information_schema.tables "
            "where table_type = 'BASE TABLE' and table_schema not in ('pg_catalog', 'information_schema')"
        )
        return {table["name"]: table["text"] for table in tables}

    @contextmanager
    def sites_as_first_seen(self):
        """Serve each address's first good answer again, from the blobs. Yield the bodies by address."""
        fetches = self.rows(
            "select distinct on (url) url, sha256, headers ->> 'content-type' as type "
            "from fetches where status = 200 and url like 'http://127.0.0.1:%' order by url, id"
        )
        bodies = {fetch["url"]: self.object(f"blobs/{fetch['sha256']}") for fetch in fetches}
        types = {fetch["url"]: fetch["type"] for fetch in fetches}

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url = f"http://127.0.0.1:{self.server.server_port}{self.path}"
                if url not in bodies:
                    return self.send_error(404)
                self.send_response(200)
                self.send_header("Content-Type", types[url])
                self.send_header("Content-Length", str(len(bodies[url])))
                self.end_headers()
                return self.wfile.write(bodies[url])

            def log_message(self, *_):
                pass

        with ExitStack() as servers:
            for port in sorted({urlsplit(url).port for url in bodies}):
                server = servers.enter_context(_server_on(port, Handler))
                threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
                servers.callback(server.shutdown)
            yield bodies


@retry(
    retry=retry_if_exception(lambda error: getattr(error, "errno", None) == errno.EADDRINUSE),
    wait=wait_fixed(1),
    stop=stop_after_delay(180),
    reraise=True,
)
def _server_on(port, handler):
    """The port is part of each document's identity, so wait if the same test has it in another checkout."""
    return ThreadingHTTPServer(("127.0.0.1", port), handler)
