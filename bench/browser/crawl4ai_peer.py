"""Renders with Crawl4AI: a JSON list of URLs on each input line, their markdown on each output line.

Crawl4AI is given its best case: one shared context, no pacing, no fixed delay,
and the selector of the content that arrives last.
"""

import asyncio
import importlib
import json
import sys
from typing import Any

# Loaded by name, so that checking this file needs neither package.
crawl4ai: Any = importlib.import_module("crawl4ai")
playwright: Any = importlib.import_module("playwright.async_api")


def use_browser(path: str) -> None:
    """Crawl4AI has no setting for the browser's path."""
    launch = playwright.BrowserType.launch

    async def launch_ours(self: object, **options: object) -> object:
        options.pop("channel", None)
        return await launch(self, **options, executable_path=path)

    playwright.BrowserType.launch = launch_ours


async def serve(concurrency: int) -> None:
    answers, sys.stdout = sys.stdout, sys.stderr
    config = crawl4ai.CrawlerRunConfig(
        cache_mode=crawl4ai.CacheMode.BYPASS,
        wait_for="css:#review",
        delay_before_return_html=0,
        verbose=False,
    )
    browser = crawl4ai.BrowserConfig(verbose=False)
    async with crawl4ai.AsyncWebCrawler(config=browser) as crawler:
        while line := await asyncio.to_thread(sys.stdin.readline):
            urls: list[str] = json.loads(line)
            if len(urls) == 1:
                results = [await crawler.arun(urls[0], config=config)]
            else:
                dispatcher = crawl4ai.SemaphoreDispatcher(semaphore_count=concurrency)
                results = await crawler.arun_many(urls, config, dispatcher=dispatcher)
            texts = {r.url: str(r.markdown or r.error_message) for r in results}
            print(json.dumps([texts[url] for url in urls]), file=answers, flush=True)


if __name__ == "__main__":
    use_browser(sys.argv[1])
    asyncio.run(serve(int(sys.argv[2])))
