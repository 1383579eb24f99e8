"""What is derived from a clustering is kept, and no request may change what another gets."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import pytest

import sineless
from sineless.clustering import fitted
from sineless.data.generators import cylinder_bell_funnel
from tests.dated import days_of, load


def days(rng):
    old, new = np.split(np.arange(24 * 49), [24 * 42])
    readings = load(rng, pd.date_range("2024-01-01", periods=24 * 49, freq="h"))
    week = readings.iloc[new]
    return readings.iloc[old], [week, -week[5:40], week[:24].to_numpy(), week.mask(new % 50 < 4)]


def collection(rng):
    old, new = (cylinder_bell_funnel(8, rng)[0] for _ in range(2))
    return old, [new, -3 * new[:2], np.where(rng.random(new.shape) < 0.1, np.nan, new)]


@pytest.mark.parametrize(
    ("make", "options"),
    [
        (days, {}),
        (days, days_of()),
        (collection, {"k": 3}),
        (collection, {"k": 3, "algorithm": "kmeans", "normalization": "none"}),
    ],
)
def test_answers_depend_on_no_order_or_thread(rng, make, options):
    old, sent = make(rng)
    model = sineless.cluster(old, verdict=False, **options)

    def assigned(data, reject):
        members = model.assign(data, reject=reject).members
        return [list(members[name]) for name in ("start", "length", "cluster", "distance")]

    def ranked(data, seed):
        return model.anomalies(data, seed=seed).anomalies

    requests = [partial(assigned, one, reject) for one in sent for reject in (True, False)]
    requests += [partial(ranked, one, seed) for seed, one in enumerate(sent)]
    alone = []
    for request in requests:
        fitted._FITTED.clear()
        alone.append(request())
    assert [request() for request in requests] == alone
    fitted._FITTED.clear()
    order = rng.permutation(2 * len(requests)) % len(requests)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda one: requests[one](), order)) == [alone[one] for one in order]
