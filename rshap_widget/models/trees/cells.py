"""Where a row's results are kept: a *cell* for each player, or for each pair of players.

Pairs fill a triangle line by line, so the first players' cells come first. A player's pair with
itself holds its value, and any other pair its Shapley interaction index:

>>> [pair_cell(0, 0), pair_cell(0, 1), pair_cell(1, 1), pair_cell(2, 0)]
[0, 1, 2, 3]
>>> cell_count(3, False), cell_count(3, True)
(3, 6)
"""

from rshap_widget.compiled import inner


@inner
def pair_cell(one: int, other: int) -> int:
    later = max(one, other)
    return (later * (later + 1) >> 1) + min(one, other)


@inner
def cell_count(players: int, by_pairs: bool) -> int:
    return pair_cell(players, 0) if by_pairs else players
