"""The Go program that labels the corpora and computes every feature."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
REPOSITORY = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Page:
    set: str
    id: str
    domain: str
    type: str
    true_words: int


class Dump:
    """Holds the outlined corpora in a child process, which ends when this one does."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            ["go", "run", "./train/dump"], cwd=REPOSITORY, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._answers = self._process.stdin, self._process.stdout
        greeting = self._read_line()
        self.width: int = greeting["width"]
        self.types: list[str] = greeting["types"]
        self.pages = [Page(**page) for page in greeting["pages"]]

    def ask(self, want: str, model: bytes, pages: Array) -> dict[str, Array]:
        """Arrays for the given pages, in their order, as scored by a model file."""
        with tempfile.NamedTemporaryFile() as file:
            file.write(model)
            file.flush()
            self._requests.write(json.dumps({"want": want, "model": file.name, "pages": pages.tolist()}).encode())
            self._requests.flush()
            sizes = self._read_line()
        arrays = {}
        for key in sorted(sizes):
            name, dtype = key.split(":")
            arrays[name] = np.frombuffer(self._answers.read(sizes[key]), dtype="<" + dtype)
        return arrays

    def _read_line(self) -> Any:
        line = self._answers.readline()
        if not line:
            raise SystemExit("train/dump stopped; its message is above")
        return json.loads(line)
