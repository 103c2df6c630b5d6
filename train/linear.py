"""The linear models over hashed tokens. core/extract/model/tokens.go says what each head means."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import optimize, sparse, special

from data import Bags, Data, starts
from dump import Array
from modelfile import Lexicon, encode_lexicons

ITERATIONS = 30
# Tokens below this are signs and the token for numbers, which every language shares.
FIRST_WORD_TOKEN = 0x20000


def minimize(loss: Callable[[Array], tuple[float, Array]], size: int) -> Array:
    options = {"maxiter": ITERATIONS, "maxcor": 6}
    return np.asarray(optimize.minimize(loss, np.zeros(size), jac=True, method="L-BFGS-B", options=options).x)


@dataclass
class Task:
    """A weighted logistic regression, each of whose rows comes from one page."""

    matrix: Any
    target: Array
    weight: Array
    page: Array
    penalty: float

    def __post_init__(self) -> None:
        rows = np.flatnonzero(self.weight > 0)
        self.matrix = self.matrix[rows]
        self.target, self.weight, self.page = self.target[rows], self.weight[rows], self.page[rows]

    def fit(self, chosen: Array, known: Array) -> Array:
        rows = np.flatnonzero(chosen[self.page])
        matrix, target, weight = self.matrix[rows], self.target[rows], self.weight[rows]
        target, weight = target.astype(np.float32), weight.astype(np.float32)
        # Scaling each column by its curvature lets rare and common tokens converge together.
        scale = known / np.sqrt(0.1 * (matrix.power(2).T @ weight) + self.penalty)

        def loss(scaled: Array) -> tuple[float, Array]:
            w = scaled * scale
            z = matrix @ w.astype(np.float32)
            errors = np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z))) - target * z
            gradient = matrix.T @ (weight * (special.expit(z) - target)) + self.penalty * w
            return float((weight * errors).sum(dtype=np.float64) + self.penalty * (w @ w) / 2), gradient * scale

        return np.asarray(minimize(loss, matrix.shape[1]) * scale)


def thin(weight: Array, floor: float, seed: int) -> Array:
    """Drops light rows at random and gives their weight to those that stay."""
    stays = np.random.default_rng(seed).random(len(weight)) * floor < weight
    return np.where(stays, np.maximum(weight, floor), 0)


class Linear:
    def __init__(self, data: Data) -> None:
        self.data = data
        self.joint = self._joint_task()
        self.name_tasks = self._name_tasks()
        self.word_tasks = self._word_tasks()

    def _joint_task(self) -> Task:
        d = self.data
        weight = thin(d.weight, 0.03, seed=1)
        blocks = np.flatnonzero(weight)
        rows, element = np.arange(len(blocks)), d.owner[blocks]
        path_rows, path_styles = [], []
        while len(rows):
            path_rows.append(rows)
            path_styles.append(d.style[element])
            below_root = d.parent[element] != element
            rows, element = rows[below_root], d.parent[element[below_root]]
        cells = np.concatenate(path_rows), np.concatenate(path_styles)
        paths = sparse.csr_matrix((np.ones(len(cells[0]), np.float32), cells), shape=(len(blocks), len(d.style_page)))
        matrix = sparse.hstack([paths @ d.names.matrix, d.wording.matrix[blocks]], format="csr")
        return Task(matrix, d.label[blocks], weight[blocks], d.block_page[blocks], penalty=0.25)

    def _name_tasks(self) -> list[Task]:
        d = self.data
        content_before, all_before = starts(d.weight * d.label), starts(d.weight)
        content, size = content_before[d.end] - content_before[d.first], all_before[d.end] - all_before[d.first]
        purity = content / np.maximum(size, 1e-9)
        whole = np.bincount(d.block_page, d.weight * d.label, len(d.pages))[d.element_page]
        fit = 2 * content / np.maximum(size + whole, 1e-9)
        # What is left of the parent without this element says whether the element stands amid content.
        above = d.parent.copy()
        for _ in range(12):
            wrapper = (d.first[above] == d.first) & (d.end[above] == d.end)
            above[wrapper] = d.parent[above[wrapper]]
        amid = (content[above] - content) > 0.4 * (size[above] - size) + 1e-6
        return [
            self._style_task(purity, size, penalty=0.25),
            self._style_task(purity, size * amid, penalty=0.25),
            self._style_task(fit**3, size * (size > 0.15), penalty=0.6),
        ]

    def _style_task(self, target: Array, weight: Array, penalty: float) -> Task:
        """Pools a page's elements by style, so that a repeated one does not count many times."""
        d = self.data
        total = np.bincount(d.style, weight, len(d.style_page))
        mean = np.bincount(d.style, weight * target, len(total)) / np.maximum(total, 1e-9)
        pooled = thin(np.sqrt(np.clip(total, 0, 0.5)), 0.15, seed=2)
        return Task(d.names.matrix, mean, pooled, d.style_page, penalty)

    def _word_tasks(self) -> list[Task]:
        d = self.data
        index = np.arange(len(d.label))
        page_start, page_end = d.block_starts[d.block_page], d.block_starts[d.block_page + 1]
        content, size = starts(d.weight * d.label), starts(d.weight)
        low, high = np.maximum(index - 6, page_start), np.minimum(index + 7, page_end)
        close = content[high] - content[low] - d.weight * d.label > 0.01
        following = size[high] - size[index + 1]
        lead = (content[high] - content[index + 1]) / np.maximum(following, 1e-9)
        weight = np.sqrt(d.weight)
        lead_weight = np.sqrt(np.maximum(following, 0)) * (d.words <= 12) * np.where(d.is_heading, 1, 0.15)
        return [
            Task(d.wording.matrix, d.label, thin(weight, 0.2, seed=3), d.block_page, penalty=0.25),
            Task(d.wording.matrix, d.label, thin(weight * close, 0.1, seed=4), d.block_page, penalty=0.25),
            Task(d.wording.matrix, lead, thin(lead_weight, 0.1, seed=5), d.block_page, penalty=0.25),
        ]

    def _fit_types(self, chosen: Array, facts: Bags, known: Array) -> Array:
        d, penalty, lanes = self.data, 80.0, 8
        pages = np.flatnonzero(chosen)
        # The pages without a type are nearly all articles.
        truth = np.eye(len(d.dump.types))[[d.dump.types.index(d.pages[page].type or "article") for page in pages]]
        weight = np.where(d.is_weak[pages], 0.5, 1 + 3 * (1 - truth[:, 0]))[:, None]
        matrix = facts.matrix[pages]
        scale = (known / np.sqrt(0.05 * np.asarray(matrix.power(2).sum(axis=0)).ravel() + penalty))[:, None]

        def loss(scaled: Array) -> tuple[float, Array]:
            w = scaled.reshape(len(scale), -1) * scale
            logs = special.log_softmax(matrix @ w, axis=1)
            gradient = matrix.T @ (weight * (np.exp(logs) - truth)) + penalty * w
            return float(penalty * (w * w).sum() / 2 - (weight * truth * logs).sum()), (gradient * scale).ravel()

        weights = minimize(loss, len(scale) * truth.shape[1]).reshape(len(scale), -1) * scale
        return np.pad(weights, ((0, 0), (0, lanes - truth.shape[1])))

    def fit(self, chosen: Array) -> tuple[bytes, bytes]:
        """A model without trees from the chosen pages, and the same as it acts on an unknown language."""
        d = self.data
        known_names, known_words, known_facts = (b.known_to(d.domain[chosen]) for b in (d.names, d.wording, d.facts))
        joint = self.joint.fit(chosen, np.concatenate([known_names, known_words]))
        name_heads = [joint[: len(known_names)]] + [task.fit(chosen, known_names) for task in self.name_tasks]
        word_heads = [joint[len(known_names) :]] + [task.fit(chosen, known_words) for task in self.word_tasks]
        names = Lexicon(d.names.tokens, np.stack(name_heads, axis=1), steps=24)
        words = Lexicon(d.wording.tokens, np.stack(word_heads, axis=1), steps=24)
        signs = Lexicon(words.tokens, words.weights * (words.tokens < FIRST_WORD_TOKEN)[:, None], words.steps)
        types = Lexicon(d.facts.tokens, self._fit_types(chosen, d.facts, known_facts), steps=400)
        return encode_lexicons(d.dump.width, [names, words, types]), encode_lexicons(
            d.dump.width, [names, signs, types]
        )
