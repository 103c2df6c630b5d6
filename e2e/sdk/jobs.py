"""Crawls, maps and batches with Firecrawl's own Python SDK, and prints what it saw as JSON."""

import json
import sys

from firecrawl import Firecrawl

base, site, slow = sys.argv[1:]
client = Firecrawl(api_key="fc-test", api_url=base)
crawled = client.crawl(site, limit=10, poll_interval=1)
started = client.start_crawl(site)
while client.get_crawl_status(started.id).status == "scraping":
    pass
blocked = client.get_crawl_errors(started.id).robots_blocked
endless = client.start_crawl(slow)
active = [crawl.url for crawl in client.get_active_crawls().crawls]
assert client.cancel_crawl(endless.id)
old = client.v1
seen = {
    "blocked": blocked,
    "active": active,
    "stopped": client.get_crawl_status(endless.id).status,
    "v2": {
        "crawl": [page.metadata.source_url for page in crawled.data],
        "map": [link.url for link in client.map(site).links],
        "batch": client.batch_scrape([site + "1"], poll_interval=1).data[0].markdown,
    },
    "v1": {
        "crawl": [page.metadata["sourceURL"] for page in old.crawl_url(site, limit=10).data],
        "map": old.map_url(site).links,
        "batch": old.batch_scrape_urls([site + "1"]).data[0].markdown,
    },
}
print(json.dumps(seen))
