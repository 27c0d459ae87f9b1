"""A real webhook receiver on loopback, which checks each signature with the reference library."""

import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from standardwebhooks import Webhook, WebhookVerificationError

SECRET = "whsec_" + base64.b64encode(b"a secret that only these tests use").decode()


class Receiver:
    """`answer` gives the status for a message. `taken` holds those that got a 2xx, `tried` every id."""

    def __init__(self):
        self.port, self.taken, self.tried, self.server = 0, [], [], None
        self.answer, self.retry_after = lambda message: 204, None
        self.start()
        self.url = f"http://127.0.0.1:{self.port}/hook?token=hush"

    def start(self):
        self.server = HTTPServer(("127.0.0.1", self.port), Handler)
        self.server.receiver, self.port = self, self.server.server_port
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.server.shutdown()
        self.server.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        receiver = self.server.receiver
        body = self.rfile.read(int(self.headers["Content-Length"]))
        try:
            Webhook(SECRET).verify(body, dict(self.headers))
        except WebhookVerificationError:
            status = 401
        else:
            receiver.tried.append(self.headers["webhook-id"])
            status = receiver.answer(json.loads(body))
        if status is None:
            return
        if status < 300:
            receiver.taken.append(json.loads(body))
        self.send_response(status)
        if receiver.retry_after:
            self.send_header("Retry-After", receiver.retry_after)
        self.end_headers()
        self.wfile.write(b"" if status < 300 else b"No thanks")

    def log_message(self, *_):
        pass
