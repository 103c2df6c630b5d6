"""Trains the content selection model. Run it through train.sh."""

import argparse
import json
from pathlib import Path

import numpy as np

from data import Data
from dump import REPOSITORY, Dump
from linear import Linear
from stack import fit


def write_folds(data: Data, linear: Linear, count: int, folder: Path) -> None:
    """Writes fold-N.bin, which never saw the domains of the pages listed in fold-N.json."""
    folder.mkdir(parents=True, exist_ok=True)
    fold = data.folds(count, "outer")
    for number in range(count):
        held_out: dict[str, list[str]] = {"pages": [], "multilingual": []}
        for index in np.flatnonzero(fold == number):
            held_out[data.pages[index].set].append(data.pages[index].id)
        (folder / f"fold-{number}.bin").write_bytes(fit(data, linear, fold != number))
        (folder / f"fold-{number}.json").write_text(json.dumps(held_out) + "\n")
        print(f"wrote fold {number + 1} of {count}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, help="the model file or, with --folds, the folder for the folds")
    parser.add_argument("--folds", type=int, help="write one model for each of this many folds, split by domain")
    arguments = parser.parse_args()
    if arguments.folds is not None and (arguments.folds < 2 or arguments.out is None):
        parser.error("--folds takes a number from 2 up, and needs --out")

    data = Data(Dump())
    linear = Linear(data)
    if arguments.folds:
        write_folds(data, linear, arguments.folds, arguments.out)
    else:
        out = arguments.out or REPOSITORY / "core/extract/model.bin"
        out.write_bytes(fit(data, linear, np.ones(len(data.pages), dtype=bool)))
        print(f"wrote {out}")


if __name__ == "__main__":
    main()
