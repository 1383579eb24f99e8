"""What reports say and draw of anomalies, and of what fits no shape."""

import numpy as np
import pandas as pd
import pytest

import sineless
from sineless.anomalies.result import Anomaly, Trace
from sineless.report import anomalies as drawing
from sineless.report.explanations.anomalies import _description
from tests.app.web.test_reports import Report
from tests.dated import with_outage

PEAK = [Trace(channel=0, observed=[1, None, 2, 9], expected=[1, 7, 2, 3])]


@pytest.mark.parametrize(
    ("fields", "transform", "line"),
    [
        ({"difference": "lower"}, None, "lower than expected, averaging 2 against 3"),
        (
            {"length": 1, "value": 1000.8, "expected_value": 1000.2},
            None,
            "higher than expected, at 1,000.8 against 1,000.2",
        ),
        ({"difference": "lower"}, "log", "lower than expected, averaging 7.4 against 20"),
        (
            {"value": 0.05, "expected_value": 1e-18},
            "returns",
            "returns: higher than expected, averaging 5% against 0%",
        ),
        (
            {"difference": "quieter"},
            None,
            "quieter than expected, with a mean change per step of 2 against 3",
        ),
        (
            {"difference": "missing_cycle"},
            "log",
            "the usual cycle is missing, with a standard deviation of 2 against 3 in logarithms",
        ),
        (
            {"difference": "shape"},
            None,
            "another shape than expected, with a standard deviation of 2 against 3",
        ),
        (
            {"difference": "shape", "traces": PEAK},
            None,
            "another shape than expected, with 9 against 3 near its end",
        ),
    ],
)
def test_a_line_says_how_it_differs(fields, transform, line):
    usual = {"length": 4, "difference": "higher", "value": 2, "expected_value": 3, "channels": [0]}
    anomaly = Anomaly.model_construct(**usual | fields)
    assert _description(anomaly, sineless.read([1.0, 2, 3]), transform) == line


def closed_for_a_week():
    """Sales with no row for a day without any."""
    days = pd.date_range("2022-01-01", periods=600, name="day")
    sales = pd.Series(np.random.default_rng(0).poisson(40, len(days)), days, name="sales")
    return sales.drop(days[400:407])


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (with_outage(), {"since": "2024-01-10", "transform": "log"}),
        (with_outage(), {"resample": "4h"}),
        (with_outage().tz_localize("UTC"), {"time_zone": "America/New_York", "resample": "1d"}),
        (with_outage().drop(with_outage().index[100:130]), {}),
        (with_outage().cumsum().to_numpy(), {}),
        (closed_for_a_week(), {"fill": "zero"}),
    ],
)
def test_each_is_drawn_where_it_was_found(data, options):
    found = sineless.anomalies(data, **options)
    prepared = drawing._prepared(found._finished)
    assert found.anomalies[0].meaningful and len(Report(found.report()).charts) > 1
    for one in (one for one in found.anomalies if one.length < 200):
        stretch = drawing._stretch(one, prepared, found.parameters.fill)
        drawn = prepared.data.series(0)[0, stretch.start : stretch.end]
        np.testing.assert_allclose(drawn, np.array(one.traces[0].observed, float))


def test_a_stretch_without_rows_is_told_by_its_own_dates():
    found = sineless.anomalies(closed_for_a_week(), fill="zero", length=7)
    assert "2023-02-05 to 2023-02-11" in found.verdict.explanation
    assert found.table["start_time"][0] == pd.Timestamp("2023-02-05")


def test_a_motif_report_shows_the_day_that_fits_no_shape():
    readings = with_outage()
    text = Report(sineless.cluster(readings, windows={"length": "1d"}).report()).text
    section = text.partition("What fits no shape")[2].partition("On the calendar")[0]
    assert "2024-02-07 00:00 to 2024-02-07 23:00" in section and "sineless.anomalies" in section
    assert "1 stretch lies" in section
    ordinary = sineless.cluster(readings[:"2024-01-31"], windows={"length": "1d"})
    assert "What fits no shape" not in ordinary.report()


def test_an_assignment_tells_matches_from_what_fits_no_shape():
    readings = with_outage()
    model = sineless.cluster(readings[:"2024-01-31"], windows={"length": "1d"})
    week = readings["2024-02-05":"2024-02-11"]
    found = Report(model.assign(week).report())
    assert "6 occurrences of the stored shapes, and 1 stretch that fits none" in found.headline
    assert "2024-02-07 00:00 to 2024-02-07 23:00 24 hours · in no cluster" in found.text
    assert found.charts.count("A stretch that fits no shape") == 1
    assert "7 occurrences went to the nearest" in model.assign(week, reject=False).headline.sentence


def test_the_background_between_rare_shapes_is_not_shown(rng):
    values = rng.normal(0, 0.2, 3000)
    for start in range(100, 3000, 370):
        values[start : start + 60] += 4 * np.sin(np.linspace(0, 7, 60)) * np.linspace(0, 1, 60)
    found = sineless.cluster(values)
    assert found.verdict.meaningful and "What fits no shape" not in found.report()
