"""Print Trafilatura's title, author and date for each page of a corpus folder, as JSON lines."""

import gzip
import json
import sys
from pathlib import Path

from trafilatura import extract_metadata


def main(folder: Path) -> None:
    for path in sorted((folder / "html").glob("*.html.gz")):
        found = extract_metadata(gzip.decompress(path.read_bytes()))
        answer = {
            "id": path.name.removesuffix(".html.gz"),
            "title": found.title,
            "author": found.author,
            "date": found.date,
        }
        print(json.dumps(answer))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
