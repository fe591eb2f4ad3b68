import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

import rshap_widget as rs
from rshap_widget import studies

settings.register_profile(
    "quick",
    max_examples=25,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def credit():
    return studies.credit()


@pytest.fixture(scope="session")
def lender(credit):
    return rs.Explainer(credit.model, credit.data)


@pytest.fixture(scope="session")
def compas(compas_file):
    return studies.compas()


@pytest.fixture
def people():
    """A table with one column of each kind, and repeated row labels."""
    rng, n = np.random.default_rng(0), 240
    table = pd.DataFrame(
        {
            "age": rng.integers(18, 70, n),
            "income": np.where(rng.random(n) < 0.1, np.nan, rng.normal(50, 12, n)),
            "region": rng.choice(["north", "south", "east"], n),
            "grade": pd.Categorical(
                rng.choice(["low", "mid", "high"], n), ["low", "mid", "high"], ordered=True
            ),
            "owner": rng.random(n) < 0.4,
            "loans": pd.array(
                np.where(rng.random(n) < 0.1, None, rng.integers(0, 4, n)), dtype="Int64"
            ),
            "joined": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(rng.integers(0, 900, n), unit="D"),
        }
    )
    return table.set_axis(np.arange(n) // 2)
