"""German credit (Hofmann, 1994; UCI Machine Learning Repository; CC BY 4.0)."""

from importlib.resources import files

import pandas as pd

# Each attribute in the file's order. A coded one has its lowest code, and its labels from there up.
_ATTRIBUTES: dict[str, tuple[int, str] | None] = {
    "checking": (1, "overdrawn|under 200 DM|200 DM or more|no account"),
    "duration": None,
    "history": (0, "no credits|all paid here|paid so far|past delays|critical"),
    "purpose": (
        0,
        "new car|used car|furniture|radio or "
        "TV|appliances|repairs|education|vacation|retraining|business|other",
    ),
    "amount": None,
    "savings": (1, "under 100 DM|100 to 500 DM|500 to 1000 DM|1000 DM or more|none known"),
    "employed": (1, "unemployed|under 1 year|1 to 4 years|4 to 7 years|7 years or more"),
    "instalment_rate": None,
    "personal_status": (
        1,
        "divorced man|divorced or married woman|single man|married or widowed man|single woman",
    ),
    "guarantor": (1, "none|co-applicant|guarantor"),
    "residence_years": None,
    "property": (1, "real estate|savings or insurance|car or other|none known"),
    "age": None,
    "other_plans": (1, "bank|stores|none"),
    "housing": (1, "rent|own|free"),
    "existing_credits": None,
    "job": (1, "unskilled non-resident|unskilled resident|skilled|management"),
    "dependants": None,
    "telephone": (1, "no|yes"),
    "foreign_worker": (1, "yes|no"),
}


def _with_labels(raw: pd.DataFrame) -> pd.DataFrame:
    """Spell out the codes. "A43" is code 3 of attribute 4."""
    labelled = raw.copy()
    for number, (name, coding) in enumerate(_ATTRIBUTES.items(), start=1):
        if coding is not None:
            lowest_code, labels = coding
            numbered = enumerate(labels.split("|"), start=lowest_code)
            labelled[name] = raw[name].map({f"A{number}{code}": label for code, label in numbered})
    return labelled


def load_credit(full: bool = False) -> tuple[pd.DataFrame, pd.Series]:
    """Load German credit: 1,000 loan applicants, and whether each was a good risk.

    A later code table (South German Credit) disagrees with these codes, those for sex included:
    the data shows the method, and says nothing about real lending.

    Parameters
    ----------
    full : bool, default False
        Give all 20 attributes with readable categories, and not the paper's 7 integer columns.

    Returns
    -------
    X : pandas.DataFrame of shape (1000, 7) or (1000, 20)
        The applicants.
    y : pandas.Series of shape (1000,)
        1 for a good risk, and 0 for a bad one.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> X, y = rs.datasets.load_credit()
    >>> list(X.columns)
    ['gender', 'marital', 'age', 'amount', 'duration', 'savings', 'job']
    """
    with files(__package__).joinpath("german.data").open() as source:
        raw = pd.read_csv(source, sep=" ", names=[*_ATTRIBUTES, "risk"])
    good = (raw.pop("risk") == 1).astype("int64").rename("good")
    if full:
        return _with_labels(raw), good
    table = {
        "gender": raw["personal_status"].isin(["A91", "A93", "A94"]),
        "marital": raw["personal_status"].isin(["A93", "A95"]),
        **{name: raw[name] for name in ("age", "amount", "duration")},
        "savings": raw["savings"].map({"A65": 0, "A61": 100, "A62": 500, "A63": 1000, "A64": 2000}),
        "job": raw["job"].map({"A171": 0, "A172": 1, "A173": 2, "A174": 3}),
    }
    return pd.DataFrame(table).astype("int64"), good
