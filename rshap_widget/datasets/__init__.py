"""The data of the paper's studies."""

from rshap_widget.datasets.compas import fetch_compas
from rshap_widget.datasets.credit import load_credit

__all__ = ["fetch_compas", "load_credit"]


def __dir__() -> list[str]:
    return __all__
