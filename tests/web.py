"""A real web server on loopback, whose pages a test sets and changes."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: bytes | str | dict | list = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class WebSite(ThreadingHTTPServer):
    """`pages` maps a path to a body, a Reply, or a function that returns either.

    The page for a POST is at "POST /path", and a function there is given the request's body.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages = {}
        self.requests = []
        self.headers_seen = []
        self.posted = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose here."""

    def asked(self):
        """Return the paths asked for since the last call, but for robots.txt."""
        paths, self.requests = self.requests, []
        return [path for path in paths if path != "/robots.txt"]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.server.headers_seen.append((self.path, self.headers))
        page = self.server.pages.get(
            self.path, self.server.pages.get(self.path.partition("?")[0], Reply(status=404))
        )
        self.answer(page() if callable(page) else page)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.requests.append(f"POST {self.path}")
        self.server.posted.append((self.headers["Content-Type"], body))
        page = self.server.pages.get(f"POST {self.path}", Reply(status=405))
        self.answer(page(body) if callable(page) else page)

    def answer(self, page):
        reply = page if isinstance(page, Reply) else Reply(page)
        is_json = isinstance(reply.body, dict | list)
        body = json.dumps(reply.body) if is_json else reply.body
        body = body.encode() if isinstance(body, str) else body
        self.send_response(reply.status)
        usual = {
            "Content-Type": "application/json" if is_json else "text/html",
            "Content-Length": str(len(body)),
        }
        for name, value in (usual | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def listing(*paths, next=None):
    links = "".join(f'<li><a href="{path}">One</a></li>' for path in paths)
    return f"<html><body><ul>{links}</ul>{f'<a rel=next href={next}>More</a>' if next else ''}</body></html>"


def prose_site(web, pages, name="Concert"):
    """Give the site event pages with no structured data and no town, which a model is asked about."""
    web.pages["/"] = listing(*(f"/{number}" for number in range(pages)))
    for number in range(pages):
        web.pages[f"/{number}"] = (
            f'<html lang="fr"><body><main><h1>{name} {number}</h1><p>Le {number + 1} mars 2099 à 20h30.</p>'
            f"<p>On se retrouve Chez Margot {number} pour une soirée de chansons.</p></main>"
        )
