from types import SimpleNamespace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from painscope.gui.review.series import describe_gaps, envelope, level_runs, peak_frames, top_frames
from painscope.gui.widgets import clock
from painscope.predictions.curve import Curve
from tests.support import drawn_curve

HOUR = np.arange(90_000) / 25


def curve_of(intensity, rate=10):
    intensity = np.array(intensity, float)
    probabilities = np.clip(intensity[:, None] - np.arange(3), 0, 1)
    weights = np.exp(probabilities) / np.nansum(np.exp(probabilities), axis=0).clip(1)
    time_s, boxes = np.arange(len(intensity)) / rate, np.zeros((len(intensity), 4))
    model = SimpleNamespace()
    reasons = np.where(np.isnan(intensity), "no_face", "")
    return Curve(
        "v", "s", time_s, boxes, reasons, probabilities, intensity, weights, "auto", model, False
    )


@given(st.integers(1, 89_998), st.integers(100, 2000))
def test_one_frame_between_two_gaps_survives_thinning_an_hour(frame, columns):
    values = np.zeros(len(HOUR))
    values[frame - 1 : frame + 2] = np.nan, 3, np.nan
    x, y = envelope(HOUR, values, (0, 3600), columns)
    assert len(x) <= 2 * (columns + 1) and np.nanmax(y) == 3
    assert abs(x[np.nanargmax(y)] - HOUR[frame]) <= 3600 / columns

    level = np.nan_to_num(values, nan=-1).astype(int)
    runs = level_runs(HOUR, level, (0, 3600), columns)
    [(start, stop, _)] = [run for run in runs if run[2] == 3]
    assert start <= HOUR[frame] * columns / 3600 <= stop <= start + 2
    assert runs[0][0] == 0 and runs[-1][1] == columns


def test_a_long_gap_stays_a_break_when_thinned():
    values = np.where((HOUR > 1000) & (HOUR < 1100), np.nan, 1.0)
    x, y = envelope(HOUR, values, (0, 3600), 900)
    assert np.isnan(y[(x > 1005) & (x < 1095)]).all() and np.isfinite(y[x < 995]).all()


def test_zoomed_in_each_frame_holds_its_level_until_the_next():
    runs = level_runs(np.array([0.0, 1.0, 3.0]), np.array([0, 2, -1]), (0.005, 4.005), 400)
    assert runs == [(0, 99, 0), (99, 300, 2), (300, 400, -1)]


def test_peaks_include_each_surge_within_unbroken_pain():
    surges = [0, 1, 2, 2.9, 2, *[1] * 10, 2.2, 1, *[0] * 10, 0.9, 0]
    assert peak_frames(curve_of(surges)) == [3, 15, 27]
    assert peak_frames(curve_of([0, 0.3, np.nan, 0.1])) == [1]
    assert peak_frames(curve_of([np.nan] * 3)) == []


def test_top_frames_are_distinct_moments_and_never_gaps_or_calm():
    curve = curve_of([0.9, 1.0, 0.95, *[np.nan] * 8, 0.8, *[0] * 9])
    assert top_frames(curve, 1, 3) == [1, 11]


def test_the_clock_rounds_before_it_carries():
    assert [clock(s) for s in (5.25, 59.999, 3661.5)] == ["0:05.25", "1:00.00", "1:01:01.50"]


def test_a_span_of_gaps_is_described_by_its_commonest_reason():
    reasons = np.array(["", "turned", "other_person", "other_person", "", "covered"])
    curve = drawn_curve([0, None, None, None, 0, None], gap_reason=reasons)
    assert describe_gaps(curve, 0.1, 0.4) == "another person"
    assert describe_gaps(curve, 0.5, 0.6) == "face covered"
