"""Put each block's allowed options in an order along which costs fall and then rise.

Any range of such a valley has its cheapest point nearest the centre. A number's grid is a valley
already, once staying is put in its place. Anything else is sorted by cost.

>>> from rshap_widget.plan.exact.branch_and_bound.problem import BLOCK
>>> costs = np.array([0, 2, 1, np.inf, 3])
>>> valleys = Valleys(np.empty(1, BLOCK), np.empty(5, np.int64), np.empty(5))
>>> count = arrange(np.array([0, 5]), costs, np.arange(5), np.array([3]), valleys)
>>> valleys.options[:count].tolist()
[1, 2, 0, 4]
"""

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.compiled import inner
from rshap_widget.plan.exact.branch_and_bound.problem import Valleys


@inner
def _sort(costs: Floats, options: Ints) -> None:
    """Shell's sort, which compiles much sooner than NumPy's."""
    gap = len(costs)
    while gap > 1:
        gap = max(1, gap * 4 // 9)
        for last in range(gap, len(costs)):
            cost, option = costs[last], options[last]
            at = last
            while at >= gap and costs[at - gap] > cost:
                costs[at] = costs[at - gap]
                options[at] = options[at - gap]
                at -= gap
            costs[at] = cost
            options[at] = option


@inner
def _find_floor(costs: Floats, options: Ints) -> tuple[int, int]:
    """The first and last place where a cost of 0 could go. Sorts, if there is none."""
    last = min(1, len(costs))
    while last < len(costs) and costs[last] <= costs[last - 1]:
        last += 1
    first = max(0, len(costs) - 1)
    while first > 0 and costs[first - 1] <= costs[first]:
        first -= 1
    if first <= last:
        return first, last
    _sort(costs, options)
    return 0, 0


@inner
def _insert(costs: Floats, options: Ints, at: int, cost: float, option: int) -> None:
    for place in range(len(costs) - 1, at, -1):
        costs[place] = costs[place - 1]
        options[place] = options[place - 1]
    costs[at] = cost
    options[at] = option


@inner
def arrange(starts: Ints, costs: Floats, ranks: Ints, own_ranks: Ints, valleys: Valleys) -> int:
    """Fill ``valleys``. Returns the number of positions, or -1 if a block has no option.

    Staying goes where the row's rank falls among the options', so that bins keep their order.
    """
    stop = 0
    for index in range(len(valleys.blocks)):
        block = valleys.blocks[index]
        start = stop
        stay = starts[index]
        for option in range(stay + 1, starts[index + 1]):
            if costs[np.uint64(option)] < np.inf:
                valleys.options[np.uint64(stop)] = option
                valleys.costs[np.uint64(stop)] = costs[np.uint64(option)]
                stop += 1
        centre, last = _find_floor(valleys.costs[start:stop], valleys.options[start:stop])
        block["stay"] = -1
        if costs[stay] < np.inf:
            while centre < last and ranks[valleys.options[start + centre]] < own_ranks[index]:
                centre += 1
            stop += 1
            _insert(valleys.costs[start:stop], valleys.options[start:stop], centre, 0.0, stay)
            block["stay"] = start + centre
        if start == stop:
            return -1
        block["start"] = start
        block["stop"] = stop
        block["centre"] = start + centre
    return stop


@inner
def cost_of(valleys: Valleys, point: Ints) -> float:
    total = 0.0
    for block in range(len(point)):
        total += valleys.costs[point[block]]
    return total


@inner
def lay_out_terms(
    valleys: Valleys, by_option: Floats, owners: Ints, own: Floats, terms: Floats, base: Floats
) -> None:
    """Write a linear model's ``terms`` by position, and add those of no block to ``base``."""
    outputs = len(base)
    for output in range(outputs):
        source, target = by_option[output], terms[output]
        for position in range(len(target)):
            target[position] = source[np.uint64(valleys.options[position])]
    for feature in range(len(own)):
        if owners[feature] < 0:
            base[feature % outputs] += own[feature]
        elif valleys.blocks[owners[feature]]["stay"] >= 0:
            terms[feature % outputs, valleys.blocks[owners[feature]]["stay"]] += own[feature]
