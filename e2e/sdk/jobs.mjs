// Crawls, maps and batches with Firecrawl's own JavaScript SDK, and prints what it saw as JSON.
import assert from "node:assert";
import process from "node:process";
import Firecrawl from "@mendable/firecrawl-js";

const [apiUrl, site, slow] = process.argv.slice(2);
const client = new Firecrawl({ apiKey: "fc-test", apiUrl });
const sources = (job) => job.data.map((page) => page.metadata.sourceURL);
const crawled = await client.crawl(site, { limit: 10, pollInterval: 1 });
const endless = await client.startCrawl(slow);
const active = (await client.getActiveCrawls()).crawls.map((crawl) => crawl.url);
assert(await client.cancelCrawl(endless.id));
const seen = {
  blocked: (await client.getCrawlErrors(crawled.id)).robotsBlocked,
  active,
  stopped: (await client.getCrawlStatus(endless.id)).status,
  v2: {
    crawl: sources(crawled),
    map: (await client.map(site)).links.map((link) => link.url),
    batch: (await client.batchScrape([`${site}1`], { pollInterval: 1 })).data[0].markdown,
  },
  v1: {
    crawl: sources(await client.v1.crawlUrl(site, { limit: 10 })),
    map: (await client.v1.mapUrl(site)).links,
    batch: (await client.v1.batchScrapeUrls([`${site}1`])).data[0].markdown,
  },
};
process.stdout.write(JSON.stringify(seen));
