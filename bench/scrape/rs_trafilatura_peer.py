"""Runs rs-trafilatura on JSON lines of [url, html], and prints its texts and the time inside it."""

import json
import sys
import time

import rs_trafilatura


def main() -> None:
    as_markdown = sys.argv[1] == "true"
    texts: list[str] = []
    seconds = 0.0
    for line in sys.stdin:
        url, html = json.loads(line)
        started = time.perf_counter()
        try:
            text = rs_trafilatura.extract(html, url=url or None, output_markdown=as_markdown).main_content
        except ValueError:
            text = ""
        seconds += time.perf_counter() - started
        texts.append(text)
    json.dump({"texts": texts, "seconds": seconds}, sys.stdout)


main()
