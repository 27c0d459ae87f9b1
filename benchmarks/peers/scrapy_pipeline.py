"""Lists, fetches, stores and captures with Scrapy, boto3, trafilatura and psycopg. Known pages are skipped.

usage: scrapy_pipeline.py LISTING...     It uses Glaneur's Postgres and S3, and prints its count of pages.
"""
# mypy: disable-error-code="import-not-found, misc"

import asyncio
import hashlib
import os
import sys
from collections.abc import Iterator
from typing import Any

import boto3
import psycopg
import scrapy
import trafilatura
from botocore.config import Config
from psycopg.types.json import Jsonb
from scrapy.crawler import AsyncCrawlerProcess

BUCKET = "scrapy"
DELAY = round(1 / float(os.environ["GLANEUR_REQUESTS_PER_SECOND"]), 3)

db = psycopg.connect(os.environ["GLANEUR_DATABASE_URL"], autocommit=True)
s3 = boto3.client(
    "s3",
    endpoint_url=os.environ["GLANEUR_S3_ENDPOINT"],
    aws_access_key_id=os.environ["GLANEUR_S3_ACCESS_KEY"],
    aws_secret_access_key=os.environ["GLANEUR_S3_SECRET_KEY"],
    config=Config(request_checksum_calculation="when_required"),
)


class Venues(scrapy.Spider):
    name = "venues"
    start_urls = sys.argv[1:]

    def parse(self, response: Any) -> Iterator[Any]:
        yield item(response, text=None)
        links = [response.urljoin(href) for href in response.css("main li a::attr(href)").getall()]
        known = {url for (url,) in db.execute("select url from pages where url = any(%s)", [links])}
        yield from (scrapy.Request(link, self.parse_page) for link in links if link not in known)

    def parse_page(self, response: Any) -> Iterator[Any]:
        yield item(response, text=trafilatura.extract(response.text, url=response.url) or "")


def item(response: Any, text: str | None) -> dict[str, Any]:
    headers = Jsonb(dict(response.headers.to_unicode_dict()))
    return {"url": response.url, "headers": headers, "body": response.body, "text": text}


class Store:
    async def process_item(self, item: dict[str, Any]) -> dict[str, Any]:
        body = item.pop("body")
        item["sha256"] = hashlib.sha256(body).hexdigest()
        await asyncio.to_thread(s3.put_object, Bucket=BUCKET, Key=item["sha256"], Body=body)
        db.execute("insert into pages values (%(url)s, %(sha256)s, %(headers)s, %(text)s)", item)
        return item


def main() -> None:
    db.execute(
        """
        set synchronous_commit = off;
        create table if not exists pages (url text, sha256 text, headers jsonb, text text);
        create index if not exists pages_by_url on pages (url)
        """
    )
    if not db.execute("select from pages limit 1").rowcount:
        s3.create_bucket(Bucket=BUCKET)
    process = AsyncCrawlerProcess(
        {
            "ROBOTSTXT_OBEY": True,
            # A request that waits for its host's turn holds one of these.
            "CONCURRENT_REQUESTS": 2 * len(Venues.start_urls) if DELAY else 16,
            "CONCURRENT_REQUESTS_PER_DOMAIN": 2,
            "DOWNLOAD_DELAY": DELAY,
            "DOWNLOAD_DELAY_JITTER": 0,
            "COOKIES_ENABLED": False,
            "HTTPPROXY_ENABLED": False,
            "TELNETCONSOLE_ENABLED": False,
            "LOG_LEVEL": "ERROR",
            "ITEM_PIPELINES": {Store: 1},
        }
    )
    process.crawl(Venues)
    process.start()
    print(db.execute("select count(text) from pages").fetchall()[0][0])


if __name__ == "__main__":
    main()
