"""The corpora as flat arrays over all pages, with a weight for each block."""

import zlib

import numpy as np
from scipy import sparse

from dump import Array, Dump
from modelfile import empty_model

# A token must occur on this many domains, or its weight would only recall one site.
FEWEST_DOMAINS = 4
# The trust that train/label gives to a block that holds a quoted phrase.
QUOTED = 2


def starts(counts: Array) -> Array:
    return np.concatenate([[0], np.cumsum(counts)])


class Bags:
    """A sparse row of tokens for each item, damped by its length as in core/extract/model."""

    def __init__(self, tokens: Array, counts: Array, domains: Array, scale: Array | None = None) -> None:
        rows = np.repeat(np.arange(len(counts)), counts)
        sightings = np.unique(tokens.astype(np.int64) << 16 | domains[rows])
        vocabulary, spread = np.unique(sightings >> 16, return_counts=True)
        self.tokens = vocabulary[spread >= FEWEST_DOMAINS].astype(np.uint32)
        columns = np.minimum(np.searchsorted(self.tokens, tokens), len(self.tokens) - 1)
        known = self.tokens[columns] == tokens
        values = (1 / np.sqrt(np.maximum(counts, 1)) if scale is None else scale)[rows]
        self.matrix = sparse.csr_matrix(
            (values[known].astype(np.float32), (rows[known], columns[known])), shape=(len(counts), len(self.tokens))
        )
        sightings = sightings[np.isin(sightings >> 16, self.tokens)]
        self._columns, self._domains = np.searchsorted(self.tokens, sightings >> 16), sightings & 0xFFFF

    def known_to(self, domains: Array) -> Array:
        """Which tokens are common enough among the given domains alone."""
        seen = self._columns[np.isin(self._domains, domains)]
        return np.bincount(seen, minlength=len(self.tokens)) >= FEWEST_DOMAINS


class Data:
    def __init__(self, dump: Dump) -> None:
        self.dump, self.pages = dump, dump.pages
        numbers = np.arange(len(self.pages))
        raw = dump.ask("tokens", empty_model(dump.width), numbers)
        styles, elements, blocks, page_tokens = raw["counts"].reshape(-1, 4).T
        self.domain = np.unique([page.domain for page in self.pages], return_inverse=True)[1]
        self.true_words = np.array([page.true_words for page in self.pages])
        self.is_weak = np.array([page.set != "pages" for page in self.pages])
        self.style_page, self.element_page, self.block_page = (
            np.repeat(numbers, n) for n in (styles, elements, blocks)
        )
        self.block_starts = starts(blocks)

        parent, style, first, end = raw["elements"].reshape(-1, 4).T
        self.parent = parent + starts(elements)[self.element_page]
        self.style = style + starts(styles)[self.element_page]
        self.first, self.end = (edge + self.block_starts[self.element_page] for edge in (first, end))

        owner, self.words, token_counts, heading = raw["blocks"].reshape(-1, 4).T
        self.owner = owner + starts(elements)[self.block_page]
        self.is_heading = heading != 0
        self.label, self.trust = raw["labels"], raw["trust"]
        self.weight = self._weigh_blocks()

        self.names = Bags(raw["names"], raw["name_counts"], self.domain[self.style_page])
        self.wording = Bags(raw["words"], token_counts, self.domain[self.block_page])
        self.facts = Bags(raw["page_tokens"], page_tokens, self.domain, scale=np.ones(len(numbers)))

    def _weigh_blocks(self) -> Array:
        """What a block is worth to its page's score, where a page's content is worth about one."""
        size = np.minimum(self.words, 300) + 2.0
        inferred = np.bincount(self.block_page, size * self.label * (self.trust > 0), len(self.pages))
        content = np.where(self.is_weak, 1.5 * inferred + 300, self.true_words + 120)
        weight = size * np.minimum(self.trust, 1) / content[self.block_page]
        # A page's score cannot fall below zero, however much clutter it has.
        clutter = np.bincount(self.block_page, weight * (1 - self.label), len(self.pages))
        weight *= self.label + (1 - self.label) * np.minimum(1, np.sqrt(2 / (clutter + 1e-9)))[self.block_page]
        return np.asarray(np.where(self.trust == QUOTED, weight + 0.06, weight))

    def blocks_of(self, pages: Array) -> Array:
        return np.concatenate([np.arange(self.block_starts[page], self.block_starts[page + 1]) for page in pages])

    def folds(self, count: int, salt: str) -> Array:
        """A fold for each page. The pages of a domain share one."""
        return np.array([zlib.crc32(f"{page.domain} {salt}".encode()) % 9973 % count for page in self.pages])
