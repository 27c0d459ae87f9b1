"""Captures each page of a manifest once, from its bytes, and prints the texts and the CPU time.

usage: capturing.py TOOL MANIFEST WARM_UP_PAGE
"""
# mypy: disable-error-code="import-not-found"

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

Capture = Callable[[bytes, str], str]


def glaneur() -> Capture:
    from glaneur.capture.content import Raw
    from glaneur.capture.html import capture_html

    return lambda body, url: capture_html(Raw(body, url)).text


def trafilatura() -> Capture:
    from trafilatura import extract

    return lambda body, url: extract(body, url=url) or ""


def resiliparse() -> Capture:
    from resiliparse.extract.html2text import extract_plain_text
    from resiliparse.parse.encoding import bytes_to_str, detect_encoding

    return lambda body, url: extract_plain_text(bytes_to_str(body, detect_encoding(body)), main_content=True)


def crawl4ai() -> Capture:
    """The two steps by which its crawler makes Markdown by default, without the browser."""
    from crawl4ai import DefaultMarkdownGenerator, LXMLWebScrapingStrategy

    scraper, writer = LXMLWebScrapingStrategy(), DefaultMarkdownGenerator()

    def capture(body: bytes, url: str) -> str:
        cleaned = scraper.scrap(url, body.decode(errors="replace")).cleaned_html
        return str(writer.generate_markdown(input_html=cleaned, base_url=url).raw_markdown)

    return capture


def main(tool: str, manifest: str, warm_up: str) -> None:
    capture = {one.__name__: one for one in (glaneur, trafilatura, resiliparse, crawl4ai)}[tool]()
    with Path(manifest).open(encoding="utf-8") as lines:
        pages = [(Path(page["file"]).read_bytes(), page["url"]) for page in map(json.loads, lines)]
    capture(Path(warm_up).read_bytes(), "https://venue.example/")
    started = time.process_time()
    texts = [capture(*page) for page in pages]
    print(json.dumps({"cpu_seconds": time.process_time() - started, "texts": texts}))


if __name__ == "__main__":
    main(*sys.argv[1:])
