"""Writes the model file that core/extract/model reads."""

import struct
from dataclasses import dataclass
from typing import Any

import numpy as np

from dump import Array

MAGIC = b"forage-select-1\n"
DEPTH = 6
LEAVES = 1 << DEPTH
LEAF_STEPS = 2048
HIDDEN_UNITS = 18
LANE_STEPS = 1 << 14


@dataclass(frozen=True)
class Lexicon:
    """A row of weights for each token, stored in `steps` to the unit."""

    tokens: Array
    weights: Array
    steps: int

    def encode(self) -> bytes:
        weights = np.clip(np.rint(self.weights * self.steps), -127, 127).astype(np.int8)
        useful = (np.abs(weights).max(axis=1, initial=0) > 1) & (self.tokens != 0)
        records = np.zeros(int(useful.sum()), dtype=[("token", "<u4"), ("weights", "i1", weights.shape[1])])
        records["token"], records["weights"] = self.tokens[useful], weights[useful]
        return struct.pack("<II", self.steps, len(records)) + records.tobytes()


def encode_lexicons(width: int, lexicons: list[Lexicon]) -> bytes:
    """The linear part of a model. The network and the trees are appended to it."""
    return MAGIC + struct.pack("<I", width) + b"".join(lexicon.encode() for lexicon in lexicons)


def empty_model(width: int) -> bytes:
    return MAGIC + struct.pack("<7I", width, 1, 0, 1, 0, 1, 0)


def encode_network(hidden: Array, mean: Array, bias: Array, outputs: Array) -> bytes:
    """`hidden` weighs features less their mean. The last of `outputs` is the offset."""
    rounded = np.rint(hidden * LANE_STEPS)
    biases = np.rint(bias * LANE_STEPS - mean @ rounded)
    return bytes(np.vstack([rounded, biases]).astype("<i4").tobytes() + outputs.astype("<f4").tobytes())


def encode_forest(trees: list[dict[str, Any]]) -> bytes:
    """Pads each of LightGBM's dumped trees to a complete one."""
    return struct.pack("<I", len(trees)) + b"".join(_encode_tree(tree["tree_structure"]) for tree in trees)


def _encode_tree(root: dict[str, Any]) -> bytes:
    features, thresholds = bytearray(LEAVES), bytearray(LEAVES)
    leaves = np.zeros(LEAVES, dtype="<i2")

    def place(node: dict[str, Any], index: int) -> None:
        if index >= LEAVES:
            leaves[index - LEAVES] = np.clip(round(node["leaf_value"] * LEAF_STEPS), -32767, 32767)
            return
        if "split_feature" in node:
            features[index], thresholds[index] = node["split_feature"], int(node["threshold"])
        place(node.get("left_child", node), 2 * index)
        place(node.get("right_child", node), 2 * index + 1)

    place(root, 1)
    return bytes(features + thresholds) + leaves.tobytes()
