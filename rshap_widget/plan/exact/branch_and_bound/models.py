"""Each model's view of the options, and from that one row's ``Margins``."""

from collections.abc import Sequence

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.models.core import Features
from rshap_widget.models.linear import Linear
from rshap_widget.models.trees.ensemble import Ensemble
from rshap_widget.plan.exact.branch_and_bound.leaves import BRANCH, Walk, list_leaves
from rshap_widget.plan.exact.branch_and_bound.problem import CONDITION, LEAF, TREE, Margins, Valleys
from rshap_widget.plan.exact.branch_and_bound.splits import ROUTE, USED, OptionBins, Store
from rshap_widget.plan.exact.branch_and_bound.valleys import lay_out_terms
from rshap_widget.plan.exact.options import Block, Encoded
from rshap_widget.work import checkpoint

_FIRST_FLAGS = 1 << 16
_FIRST_CONDITIONS_A_LEAF = 8
_GROWTH = 8
_MOST_FLAGS = 1 << 28


def _owners(count: int, encoded: Sequence[Encoded]) -> Ints:
    owners = np.full(count, -1)
    for block, part in enumerate(encoded):
        owners[np.asarray(part.features, np.int64)] = block
    return owners


class _Trees:
    def __init__(self, core: Ensemble, encoded: Sequence[Encoded], starts: Ints) -> None:
        self.nodes = core.nodes
        features = len(core.nodes.bin_starts) - 1
        offsets = np.zeros(features, np.int64)
        bins = [np.empty(0, np.uint32)]
        size = 0
        # Each block's first feature tells where the row's own value lies among the options.
        self.ranks = np.zeros(starts[-1], np.int64)
        self._leaders = np.zeros(len(encoded), np.int64)
        self._has_leader = np.zeros(len(encoded), np.int64)
        for block, (members, values) in enumerate(encoded):
            if not len(members):
                continue
            first = starts[block] + 1
            offsets[members] = size + np.arange(len(members)) * values.shape[1] - first
            bins.append(values.astype(np.uint32, copy=False).ravel())
            size += values.size
            self.ranks[first : starts[block + 1]] = values[0]
            self._leaders[block] = members[0]
            self._has_leader[block] = 1
        self._coded = OptionBins(_owners(features, encoded), offsets, np.concatenate(bins))
        self.tree_count = len(core.nodes.outputs)
        self.leaf_count = (len(core.nodes.table) + self.tree_count) // 2

    def own_ranks(self, own: Features) -> Ints:
        return own[self._leaders] * self._has_leader

    def add_to(
        self, store: Store, own: Features, valleys: Valleys, base: Floats, first: int
    ) -> bool:
        height = self.nodes.depth + 2
        walk = Walk(
            routes=np.empty(len(own), ROUTE),
            above=np.empty(self.nodes.bin_starts[-1], np.int64),
            branches=np.empty(height, BRANCH),
            paths=np.empty((height, min(height, len(valleys.blocks))), CONDITION),
        )
        own = np.array(own, np.uint32)
        return list_leaves(self.nodes, own, valleys, self._coded, walk, store, base, first)


class _Terms:
    def __init__(self, core: Linear, encoded: Sequence[Encoded], starts: Ints) -> None:
        self.outputs = len(core.base)
        self._owners = _owners(len(core.owners), encoded)
        self._by_option = np.zeros((self.outputs, starts[-1]))
        for block, (members, values) in enumerate(encoded):
            options = slice(starts[block] + 1, starts[block + 1])
            for feature, terms in zip(members, values, strict=True):
                self._by_option[feature % self.outputs, options] += terms

    def add_to(self, terms: Floats, own: Features, valleys: Valleys, base: Floats) -> None:
        lay_out_terms(valleys, self._by_option, self._owners, np.array(own, float), terms, base)


class Models:
    """All the models, with their outputs numbered end to end."""

    def __init__(
        self, cores: Sequence[Ensemble | Linear], blocks: Sequence[Block], starts: Ints
    ) -> None:
        self._base = np.concatenate([np.empty(0), *(core.base for core in cores)])
        self.output_count = len(self._base)
        self.outputs: list[slice] = []
        self.ranks = np.zeros(starts[-1], np.int64)
        self._block_count = len(blocks)
        self._trees: dict[int, _Trees] = {}
        self._terms: dict[int, _Terms] = {}
        first = 0
        for model, core in enumerate(cores):
            self.outputs.append(slice(first, first + len(core.base)))
            first += len(core.base)
            encoded = [block.encoded[model] for block in blocks]
            if isinstance(core, Linear):
                self._terms[model] = _Terms(core, encoded, starts)
            else:
                self._trees[model] = _Trees(core, encoded, starts)
                self.ranks += self._trees[model].ranks

    def own_ranks(self, own: Sequence[Features]) -> Ints:
        ranks = np.zeros(self._block_count, np.int64)
        for model, trees in self._trees.items():
            ranks += trees.own_ranks(own[model])
        return ranks

    def margins(
        self, own: Sequence[Features], valleys: Valleys, wanted: set[int]
    ) -> Margins | None:
        """The ``wanted`` models' margins, or ``None`` if their leaves would not fit in memory."""
        listed = self._list_leaves(
            own, valleys, [model for model in self._trees if model in wanted]
        )
        if listed is None:
            return None
        store, base = listed
        linear = [model for model in self._terms if model in wanted]
        terms = np.empty((sum(self._terms[model].outputs for model in linear), len(valleys.costs)))
        term_outputs: list[int] = []
        for model in linear:
            outputs = self.outputs[model]
            rows = slice(len(term_outputs), len(term_outputs) + self._terms[model].outputs)
            self._terms[model].add_to(terms[rows], own[model], valleys, base[outputs])
            term_outputs.extend(range(outputs.start, outputs.stop))
        tree_count, leaf_count, _, _ = store.used.item()
        return Margins(
            base=base,
            trees=store.trees[:tree_count],
            leaves=store.leaves[:leaf_count],
            conditions=store.conditions,
            flags=store.flags,
            terms=terms,
            term_outputs=np.array(term_outputs, np.int64),
        )

    def _list_leaves(
        self, own: Sequence[Features], valleys: Valleys, models: list[int]
    ) -> tuple[Store, Floats] | None:
        tree_count = sum(self._trees[model].tree_count for model in models)
        leaf_count = sum(self._trees[model].leaf_count for model in models)
        conditions = leaf_count * _FIRST_CONDITIONS_A_LEAF
        flags = _FIRST_FLAGS
        while flags <= _MOST_FLAGS:
            base = self._base.copy()
            store = Store(
                trees=np.empty(tree_count, TREE),
                leaves=np.empty(leaf_count, LEAF),
                conditions=np.empty(conditions, CONDITION),
                flags=np.empty(flags, bool),
                used=np.zeros(1, USED),
            )
            if all(
                self._trees[model].add_to(
                    store, own[model], valleys, base, self.outputs[model].start
                )
                for model in models
            ):
                return store, base
            checkpoint()
            if store.used["conditions"][0] + self._block_count > conditions:
                conditions *= 2
            else:
                flags *= _GROWTH
        return None
