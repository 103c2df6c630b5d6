// Scrapes one page with Firecrawl's own JavaScript SDK, and prints what it saw as JSON.
import process from "node:process";
import Firecrawl from "@mendable/firecrawl-js";

const [apiUrl, apiKey, url] = process.argv.slice(2);
const client = new Firecrawl({ apiKey, apiUrl });
const { markdown, links, metadata } = await client.scrape(url, { formats: ["markdown", "links"] });
const seen = {
  v2: { markdown, links, title: metadata.title, status: metadata.statusCode },
  // At the root, /v1 is the native API.
  v1: apiUrl.endsWith("/firecrawl") ? await client.v1.scrapeUrl(url) : undefined,
  refusal: await client.scrape("ftp://a.example").catch((refusal) => refusal.message),
};
process.stdout.write(JSON.stringify(seen));
