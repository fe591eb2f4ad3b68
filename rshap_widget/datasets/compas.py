"""COMPAS scores from Broward County (Angwin, Larson, Mattu and Kirchner, ProPublica, 2016)."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

URL = (
    "https://raw.githubusercontent.com/propublica/compas-analysis/"
    "bafff5da3f2e45eca6c2d5055faad269defd135a/compas-scores-two-years.csv"
)
SHA256 = "c451db85908b2f7fef1d83203bedf6b71ecda0d5af468d82ae62178f91d0cc7d"
_COLUMNS = [
    "sex",
    "race",
    "age",
    "priors_count",
    "c_charge_degree",
    "days_b_screening_arrest",
    "is_recid",
    "score_text",
    "v_decile_score",
]


def _read(path: Path | str) -> pd.DataFrame:
    return pd.read_csv(path, usecols=_COLUMNS, keep_default_na=False, na_values=[""])


def _download(target: Path) -> None:
    """The published file names people, so only the columns that identify nobody are kept."""
    import pooch

    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent) as scratch:
        try:
            whole = pooch.retrieve(URL, f"sha256:{SHA256}", "whole.csv", scratch)
        except OSError as error:
            raise OSError(
                f"COMPAS could not be downloaded from {URL}. Save it as compas.csv, and set "
                "RSHAP_DATA to its folder."
            ) from error
        anonymous = Path(scratch, "anonymous.csv")
        _read(whole).to_csv(anonymous, index=False)
        anonymous.replace(target)


def _source() -> pd.DataFrame:
    folder = os.environ.get("RSHAP_DATA")
    if folder and Path(folder, "compas.csv").exists():
        return _read(Path(folder, "compas.csv"))
    import pooch

    cached = Path(pooch.os_cache("rshap-widget"), "compas.csv")
    if not cached.exists():
        _download(cached)
    return _read(cached)


def fetch_compas() -> tuple[pd.DataFrame, pd.Series]:
    """Load the paper's 5,278 defendants, and their COMPAS score for violence.

    Reads ``compas.csv`` from the folder in ``RSHAP_DATA``, or else downloads ProPublica's file,
    which states no licence.

    Returns
    -------
    X : pandas.DataFrame of shape (5278, 5)
        Sex, race, age, whether the charge is a felony, and the number of priors.
    y : pandas.Series of shape (5278,)
        The score, from 1 to 10.

    Raises
    ------
    OSError
        If there is no local file and the download fails.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> X, y = rs.datasets.fetch_compas()
    >>> list(X.columns)
    ['sex', 'race', 'age', 'felony', 'priors']
    """
    raw = _source()
    kept = raw[
        raw["days_b_screening_arrest"].between(-30, 30)
        & (raw["is_recid"] != -1)
        & (raw["c_charge_degree"] != "O")
        & (raw["score_text"] != "N/A")
        & raw["race"].isin(["African-American", "Caucasian"])
    ].reset_index(drop=True)
    features = kept[["sex", "race", "age"]].assign(
        felony=(kept["c_charge_degree"] == "F").astype("int64"), priors=kept["priors_count"]
    )
    return features, kept["v_decile_score"].rename("violence_score")
