"""The kernels of the exact search: branch and bound (Land and Doig, 1960) over boxes of options.

``valleys`` puts each block's options in order, and ``leaves`` turns trees into conditions on that
order. ``greedy`` finds a first plan. ``search`` then splits boxes until a ``visit`` rules each out:
by ``rules``, or because the ``gains`` that a ``knapsack`` can buy fall short of the ``goal``.
"""
