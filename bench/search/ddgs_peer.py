"""Serve ddgs's own REST API with its engines pointed at mocks: ddgs_peer.py PORT NAME=URL..."""

import logging
import sys
import time

import uvicorn
from ddgs.api_server.api import app
from ddgs.ddgs import DDGS
from ddgs.engines import ENGINES
from ddgs.engines.brave import Brave
from ddgs.engines.duckduckgo import Duckduckgo
from ddgs.engines.mojeek import Mojeek

library = DDGS()


def time_library(request: dict[str, str | int]) -> dict[str, object]:
    """Time one call of the library alone, on an instance that keeps its connections."""
    started = time.perf_counter()
    results = library.text(str(request["query"]), max_results=request["max_results"], backend=request["backend"])
    return {"seconds": time.perf_counter() - started, "results": results}


def main(port: int, mocks: dict[str, str]) -> None:
    logging.disable(logging.INFO)
    # No engine but the mocked ones stays registered.
    ENGINES.clear()
    ENGINES["text"] = {}
    for engine in (Duckduckgo, Brave, Mojeek):
        engine.search_url = mocks[engine.name] + "/search"
        ENGINES["text"][engine.name] = engine
    app.add_api_route("/search/text/library", time_library, methods=["POST"])
    uvicorn.run(app, host="127.0.0.1", port=port, log_level="error")


if __name__ == "__main__":
    main(int(sys.argv[1]), dict(argument.split("=", 1) for argument in sys.argv[2:]))
