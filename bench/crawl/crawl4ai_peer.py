"""Crawls with Crawl4AI's HTTP crawler, and prints the pages, the nanoseconds and the CPU nanoseconds.

Its own deep crawl waits between requests, so it is driven at its best: by workers that never pause.
"""

import asyncio
import importlib
import sys
import time
from typing import Any

# Loaded by name, so that checking this file does not need the package.
crawl4ai: Any = importlib.import_module("crawl4ai")
strategies: Any = importlib.import_module("crawl4ai.async_crawler_strategy")


async def crawl(start: str, limit: int, concurrency: int) -> None:
    answers, sys.stdout = sys.stdout, sys.stderr
    config = crawl4ai.CrawlerRunConfig(cache_mode=crawl4ai.CacheMode.BYPASS, verbose=False)
    frontier: asyncio.Queue[str] = asyncio.Queue()
    frontier.put_nowait(start)
    seen, pages = {start}, []

    async def work(crawler: Any) -> None:
        while True:
            result = await crawler.arun(await frontier.get(), config=config)
            if result.success:
                pages.append(str(result.markdown))
                for link in result.links["internal"]:
                    url = link["href"].partition("#")[0]
                    if url.startswith(start) and url not in seen and len(seen) < limit:
                        seen.add(url)
                        frontier.put_nowait(url)
            frontier.task_done()

    async with crawl4ai.AsyncWebCrawler(
        crawler_strategy=strategies.AsyncHTTPCrawlerStrategy(),
        config=crawl4ai.BrowserConfig(verbose=False),
    ) as crawler:
        began, cpu = time.monotonic_ns(), time.process_time_ns()
        workers = [asyncio.create_task(work(crawler)) for _ in range(concurrency)]
        await frontier.join()
        print(len(pages), time.monotonic_ns() - began, time.process_time_ns() - cpu, file=answers)
        for worker in workers:
            worker.cancel()


if __name__ == "__main__":
    asyncio.run(crawl(sys.argv[1], int(sys.argv[2]), int(sys.argv[3])))
