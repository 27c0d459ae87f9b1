"""Reads the pages of a manifest with Crawl4AI's LLM extraction, and prints what `glaneur read --json` would.

usage: crawl4ai_reading.py MANIFEST      It asks the model of GLANEUR_LLM_URL.
"""
# mypy: disable-error-code="import-not-found"

import json
import os
import sys
from pathlib import Path
from typing import Any

from crawl4ai import (
    DefaultMarkdownGenerator,
    LLMConfig,
    LLMExtractionStrategy,
    LXMLWebScrapingStrategy,
    PruningContentFilter,
    RegexChunking,
)

TEXT = {"type": ["string", "null"], "maxLength": 120}
FIELDS = {
    "title": TEXT,
    "start_date": {"type": ["string", "null"], "maxLength": 10, "description": "YYYY-MM-DD"},
    "start_time": {"type": ["string", "null"], "maxLength": 5, "description": "HH:MM"},
    "venue": TEXT,
    "city": TEXT,
    "price_min": {"type": ["number", "null"], "description": "0 if free"},
    "image": TEXT | {"maxLength": 200},
}
SCHEMA = {"type": "object", "properties": FIELDS, "required": list(FIELDS), "additionalProperties": False}


def read(page: dict[str, Any]) -> dict[str, Any]:
    """Pruned Markdown is its cheapest input, and a small model gives valid JSON only under a grammar."""
    html = Path(page["file"]).read_text(encoding="utf-8", errors="replace")
    writer = DefaultMarkdownGenerator(PruningContentFilter(), options={"ignore_links": True})
    cleaned = LXMLWebScrapingStrategy().scrap(page["url"], html).cleaned_html
    markdown = writer.generate_markdown(input_html=cleaned, base_url=page["url"]).fit_markdown
    strategy = LLMExtractionStrategy(
        LLMConfig(
            provider=f"openai/{os.environ['GLANEUR_LLM_MODEL']}",
            api_token=os.environ["GLANEUR_LLM_KEY"],
            base_url=os.environ["GLANEUR_LLM_URL"],
        ),
        instruction=f"Extract the page's own event. Today is {page['fetched_at']}. Use null if not stated.",
        schema=SCHEMA,
        force_json_response=True,
        extra_args={
            "temperature": 0,
            "max_tokens": 300,
            "response_format": {"type": "json_schema", "json_schema": {"name": "event", "schema": SCHEMA}},
        },
    )
    blocks = strategy.run(page["url"], RegexChunking().chunk(markdown))
    usage = strategy.total_usage
    return {
        "id": page["id"],
        "records": [block for block in blocks if not block.get("error")],
        "error": next((str(block["content"]) for block in blocks if block.get("error")), None),
        "model": {
            "calls": len(strategy.usages),
            "input_tokens": usage.prompt_tokens,
            "output_tokens": usage.completion_tokens,
        },
    }


if __name__ == "__main__":
    with Path(sys.argv[1]).open(encoding="utf-8") as lines:
        for line in lines:
            print(json.dumps(read(json.loads(line))))
