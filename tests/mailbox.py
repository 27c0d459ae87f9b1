"""A real SMTP server on loopback, which a test can stop and start again."""

from email import message_from_bytes, policy

from aiosmtpd.controller import Controller

from glaneur.local.ports import choose


class Mailbox:
    def __init__(self):
        (self.port,) = choose(1, ())
        self.url = (
            f"mailto://127.0.0.1:{self.port}?from=glaneur@example.org&to=team@example.org&mode=insecure"
        )
        self.messages = []
        self.refuses = lambda message: False
        self._server = None

    def start(self):
        self._server = Controller(self, "127.0.0.1", self.port, server_hostname="localhost", ready_timeout=60)
        self._server.start()
        return self

    def stop(self, *_):
        if self._server:
            self._server.stop()
        self._server = None

    __enter__, __exit__ = start, stop

    async def handle_DATA(self, server, session, envelope):  # noqa: N802 (aiosmtpd's name)
        message = message_from_bytes(envelope.content, policy=policy.default)
        if self.refuses(message):
            return "554 Refused"
        self.messages.append(message)
        return "250 OK"

    def take(self):
        """Return the subject and text of each message that has come since the last call."""
        messages, self.messages = self.messages, []
        return [(str(m["Subject"]), m.get_body(("plain",)).get_content()) for m in messages]

    def subjects(self):
        return [subject.removeprefix("[Glaneur] ") for subject, _ in self.take()]
