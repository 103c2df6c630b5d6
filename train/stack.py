"""Stacks the network and the trees on the linear models, which score only pages that they never saw."""

from typing import Any

import lightgbm
import numpy as np

from data import Data
from dump import Array
from linear import Linear, thin
from modelfile import DEPTH, encode_forest
from network import fit_network

INNER_FOLDS = 5
# One page in this many is shown without its words, as a page in an unknown language would be.
FOREIGN_EVERY = 7
# Blocks that weigh less than this are sampled.
LIGHTEST = 0.005
TREES = 280

PARAMETERS: dict[str, Any] = {
    "objective": "cross_entropy",
    "learning_rate": 0.05,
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


def gather(data: Data, model: bytes, pages: Array) -> tuple[Array, Array, Array]:
    """The rows, labels and weights of a sample of the pages' blocks."""
    answer = data.dump.ask("rows", model, pages)
    is_open = answer["open"] == 1
    blocks = data.blocks_of(pages)[is_open]
    label = data.label[blocks]
    # Blocks that are already scored well are sampled more thinly.
    need = np.clip(3 * np.abs(answer["probabilities"][is_open] - label), 0.25, 1)
    weight = thin(data.weight[blocks] * need, LIGHTEST, seed=int(pages[0])) / need
    sampled = weight > 0
    return answer["rows"].reshape(-1, data.dump.width)[sampled], label[sampled], weight[sampled]


def fit_top(rows: Array, label: Array, weight: Array) -> bytes:
    dataset = lightgbm.Dataset(rows.astype(np.float32), label, weight=weight, params=PARAMETERS)
    trees = lightgbm.train(PARAMETERS, dataset, TREES).dump_model()["tree_info"]
    return fit_network(rows, label, weight) + encode_forest(trees)


def fit(data: Data, linear: Linear, chosen: Array) -> bytes:
    """A model file learned from the chosen pages alone."""
    fold = np.where(chosen, data.folds(INNER_FOLDS, "inner"), -1)
    is_foreign = np.arange(len(fold)) % FOREIGN_EVERY == 0
    parts = []
    for number in range(INNER_FOLDS):
        native, foreign = linear.fit(chosen & (fold != number))
        parts.append(gather(data, native, np.flatnonzero((fold == number) & ~is_foreign)))
        parts.append(gather(data, foreign, np.flatnonzero((fold == number) & is_foreign)))
    return linear.fit(chosen)[0] + fit_top(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))
