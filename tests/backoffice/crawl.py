"""Follows every link of the backoffice."""

from urllib.parse import urldefrag, urljoin

import lxml.html


def crawl(client, *starts):
    """Return the answer to each address that the starts lead to. The language stays as the client has it."""
    root = str(client.base_url)
    waiting, answers = [urljoin(root, start) for start in starts], {}
    while waiting:
        address = waiting.pop()
        if address in answers or not address.startswith(root) or "lang=" in address:
            continue
        answers[address] = answer = client.get(address)
        assert answer.status_code < 500, address
        if answer.headers["content-type"].startswith("text/html"):
            links = lxml.html.fromstring(answer.text).xpath("//@href | //@src")
            waiting += [urldefrag(urljoin(address, link)).url for link in links]
    return {address.removeprefix(root): answer for address, answer in answers.items()}
