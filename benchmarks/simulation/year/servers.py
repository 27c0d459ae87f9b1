"""A server on loopback: the receiver of the webhooks, and a model that quotes nothing."""

import json
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

from standardwebhooks import Webhook

SECRET = f"whsec_{b64encode(b'a secret for the simulation only').decode()}"
# It fails its exam and is not believed, so a page is read by code alone.
NO_QUOTES = json.dumps({"kind": "invitation", "events": []})


class Server(HTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self._messages: list[dict[str, Any]] = []
        threading.Thread(target=self.serve_forever, args=(0.2,), daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def receive(self, body: bytes, headers: dict[str, str]) -> None:
        self._messages.append(Webhook(SECRET).verify(body, headers))

    def take_messages(self) -> list[dict[str, Any]]:
        messages, self._messages = self._messages, []
        return messages


class Handler(BaseHTTPRequestHandler):
    server: Server

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        reply = {}
        if self.path == "/webhook":
            self.server.receive(body, dict(self.headers))
        else:
            reply = {"choices": [{"message": {"content": NO_QUOTES}, "finish_reason": "stop"}]}
        payload = json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, format: str, *args: Any) -> None:
        """Keep the report clean."""
