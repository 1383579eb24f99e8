"""Dated data with a known answer."""

import numpy as np
import pandas as pd

WEEKS = pd.date_range("2021-01-04", periods=156, freq="7D")


def products(rng, peaks=(28, 50), each=20, weeks=WEEKS, level=10):
    """Weekly sales, a column each. A product's family is its number modulo the families."""
    family = np.arange(each * len(peaks)) % len(peaks)
    apart = (weeks.day_of_year.to_numpy()[:, None] / 7 - np.array(peaks)[family] + 26) % 52 - 26
    sales = rng.poisson(level * (1 + 4 * np.exp(-0.5 * (apart / 4) ** 2)))
    names = [f"p{number}" for number in range(len(family))]
    return pd.DataFrame(sales.astype(float), weeks.rename("week"), names), family


def launched(wide, firsts, ends=None):
    rows = np.arange(len(wide))[:, None]
    return wide.where((rows >= firsts) & (rows < (len(wide) if ends is None else ends)))


def as_long(wide):
    """No row for a blank."""
    long = wide.rename_axis("time").reset_index().melt("time", var_name="id")
    return long.dropna().reset_index(drop=True)


def load(rng, times, noise=0.1):
    """Workdays peak at 08:00 and weekends at 19:00, by the times' own clock."""
    hour = times.hour + times.minute / 60
    peak = np.where(times.day_of_week < 5, 8, 19)
    values = 1 + 3 * np.exp(-0.5 * ((hour - peak) / 1.5) ** 2).to_numpy()
    return pd.Series(values + noise * rng.standard_normal(len(times)), times, name="load")


def with_outage():
    """Eight weeks of hourly load, which is nearly off from 04:00 to 11:00 on 7 February."""
    rng = np.random.default_rng(0)
    readings = 5 + load(rng, pd.date_range("2024-01-01", periods=24 * 56, freq="h", name="time"))
    readings["2024-02-07 04:00":"2024-02-07 11:00"] = rng.normal(1, 0.1, 8)
    return readings


def days_of(**more):
    return {"windows": {"mode": "sliding", "length": "1d", "step": "1d"} | more, "k": 2}
