"""Scrapes one page with Firecrawl's own Python SDK, and prints what it saw as JSON."""

import asyncio
import json
import sys

from firecrawl import AsyncFirecrawl, Firecrawl

base, key, url = sys.argv[1:]
client = Firecrawl(api_key=key, api_url=base)
document = client.scrape(url, formats=["markdown", "links"])
seen: dict[str, object] = {
    "v2": {
        "markdown": document.markdown,
        "links": document.links,
        "title": document.metadata.title,
        "status": document.metadata.status_code,
    }
}
awaited = asyncio.run(AsyncFirecrawl(api_key=key, api_url=base).scrape(url))
assert awaited.markdown == document.markdown
# At the root, /v1 is the native API.
if base.endswith("/firecrawl"):
    seen["v1"] = {"markdown": client.v1.scrape_url(url).markdown}
try:
    client.scrape("ftp://a.example")
except Exception as refusal:  # noqa: BLE001
    seen["refusal"] = str(refusal)
print(json.dumps(seen))
