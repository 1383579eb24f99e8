import numpy as np
import pandas as pd
import pytest

import sineless
from sineless.data.generators import cylinder_bell_funnel
from tests.shapes import three_families


@pytest.fixture
def sales():
    """Three kinds of shop, a column each, by day."""
    rows, _ = three_families(np.random.default_rng(1), each=6)
    days = pd.date_range("2024-01-01", periods=rows.shape[1])
    return pd.DataFrame(rows.T, days, [f"shop {number}" for number in range(len(rows))])


@pytest.fixture(scope="session")
def meter():
    """One series in which three shapes recur, each lasting 128 minutes."""
    values = cylinder_bell_funnel(6, np.random.default_rng(0))[0].ravel()
    minutes = pd.date_range("2024-03-01", periods=len(values), freq="min", tz="Europe/Berlin")
    return pd.Series(values, minutes, name="load")


@pytest.fixture(scope="session")
def shapes(meter):
    return sineless.cluster(meter, windows={"length": "128min"}, k=3)
