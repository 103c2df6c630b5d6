"""Stacks rounds of trees on the linear models. Each learns from scores of pages that its inputs never saw."""

from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np

from data import Data
from dump import Array
from linear import Linear, thin
from modelfile import DEPTH, encode_forest

INNER_FOLDS = 4
# One page in this many is shown without its words, as a page in an unknown language would be.
FOREIGN_EVERY = 7


@dataclass(frozen=True)
class Round:
    trees: int
    learning_rate: float
    # Blocks that weigh less than this are sampled.
    lightest: float


ROUNDS = [Round(trees=60, learning_rate=0.14, lightest=0.012), Round(trees=200, learning_rate=0.045, lightest=0.006)]

PARAMETERS: dict[str, Any] = {
    "objective": "cross_entropy",
    "max_depth": DEPTH,
    "num_leaves": 48,
    "min_data_in_leaf": 40,
    "min_sum_hessian_in_leaf": 0.4,
    "lambda_l2": 3.0,
    "feature_fraction": 0.3,
    "max_bin": 63,
    "use_missing": False,
    "feature_pre_filter": False,
    "force_col_wise": True,
    "deterministic": True,
    "num_threads": 1,
    "seed": 1,
    "verbose": -1,
}


@dataclass
class Partial:
    """A model so far: its linear part, with words and without, and its trees."""

    lexicons: bytes
    foreign_lexicons: bytes
    forests: bytes = b""

    def file(self, foreign: bool = False) -> bytes:
        return (self.foreign_lexicons if foreign else self.lexicons) + self.forests


def gather(data: Data, models: list[Partial], fold: Array, plan: Round) -> tuple[Array, Array, Array]:
    """The rows, blocks and weights of the next round, each page's from the model that left it out."""
    is_foreign = np.arange(len(fold)) % FOREIGN_EVERY == 0
    rows, blocks, weights = [], [], []
    for number, model in enumerate(models):
        for foreign in (False, True):
            pages = np.flatnonzero((fold == number) & (is_foreign == foreign))
            answer = data.dump.ask("rows", model.file(foreign), pages)
            is_open = answer["open"] == 1
            found = data.blocks_of(pages)[is_open]
            # Blocks that are already scored well are sampled more thinly.
            need = np.clip(3 * np.abs(answer["probabilities"][is_open] - data.label[found]), 0.25, 1)
            weight = thin(data.weight[found] * need, plan.lightest, seed=number) / need
            rows.append(answer["rows"].reshape(-1, data.dump.width)[weight > 0])
            blocks.append(found[weight > 0])
            weights.append(weight[weight > 0])
    return np.concatenate(rows), np.concatenate(blocks), np.concatenate(weights)


def boost(dataset: lightgbm.Dataset, plan: Round) -> bytes:
    booster = lightgbm.train({**PARAMETERS, "learning_rate": plan.learning_rate}, dataset, plan.trees)
    return encode_forest(booster.dump_model()["tree_info"])


def fit(data: Data, linear: Linear, chosen: Array) -> bytes:
    """A model file learned from the chosen pages alone."""
    fold = np.where(chosen, data.folds(INNER_FOLDS, "inner"), -1)
    whole = Partial(*linear.fit(chosen))
    inner = [Partial(*linear.fit(chosen & (fold != number))) for number in range(INNER_FOLDS)]
    for plan in ROUNDS:
        rows, blocks, weight = gather(data, inner, fold, plan)
        dataset = lightgbm.Dataset(rows.astype(np.float32), data.label[blocks], weight=weight, params=PARAMETERS)
        whole.forests += boost(dataset, plan)
        if plan is not ROUNDS[-1]:
            for number, model in enumerate(inner):
                model.forests += boost(dataset.subset(np.flatnonzero(fold[data.block_page[blocks]] != number).tolist()), plan)
    return whole.file()
