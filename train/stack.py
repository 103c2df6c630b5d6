"""Stacks rounds on the linear models. Each learns from scores of pages that its inputs never saw."""

from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np

from data import Data
from dump import Array
from linear import Linear, thin
from modelfile import DEPTH, encode_forest
from network import fit_network

INNER_FOLDS = 4
# One page in this many is shown without its words, as a page in an unknown language would be.
FOREIGN_EVERY = 7


@dataclass(frozen=True)
class Round:
    trees: int
    # Blocks that weigh less than this are sampled.
    lightest: float


ROUNDS = [Round(trees=0, lightest=0.01), Round(trees=120, lightest=0.008)]
TREE_SHARE = 0.5

PARAMETERS: dict[str, Any] = {
    "objective": "cross_entropy",
    "learning_rate": 0.07,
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
    """A model so far: its linear part, with words and without, and its rounds."""

    lexicons: bytes
    foreign_lexicons: bytes
    rounds: bytes = b""

    def file(self, foreign: bool = False) -> bytes:
        return (self.foreign_lexicons if foreign else self.lexicons) + self.rounds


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


def fit_round(rows: Array, label: Array, weight: Array, plan: Round) -> bytes:
    if not plan.trees:
        return fit_network(rows, label, weight, share=1) + encode_forest([], share=0)
    dataset = lightgbm.Dataset(rows.astype(np.float32), label, weight=weight, params=PARAMETERS)
    trees = lightgbm.train(PARAMETERS, dataset, plan.trees).dump_model()["tree_info"]
    return fit_network(rows, label, weight, share=1 - TREE_SHARE) + encode_forest(trees, TREE_SHARE)


def fit(data: Data, linear: Linear, chosen: Array) -> bytes:
    """A model file learned from the chosen pages alone."""
    fold = np.where(chosen, data.folds(INNER_FOLDS, "inner"), -1)
    whole = Partial(*linear.fit(chosen))
    inner = [Partial(*linear.fit(chosen & (fold != number))) for number in range(INNER_FOLDS)]
    for plan in ROUNDS:
        rows, blocks, weight = gather(data, inner, fold, plan)
        label = data.label[blocks]
        whole.rounds += fit_round(rows, label, weight, plan)
        if plan is not ROUNDS[-1]:
            for number, model in enumerate(inner):
                rest = fold[data.block_page[blocks]] != number
                model.rounds += fit_round(rows[rest], label[rest], weight[rest], plan)
    return whole.file()
