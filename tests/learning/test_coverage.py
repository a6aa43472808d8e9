import numpy as np

from painscope.learning.coverage import LevelCoverage
from painscope.learning.verdict import judge

AGREEING_SUBJECTS = np.tile(np.eye(2, dtype=int) * 5, (8, 1, 1))


def make_coverage(*levels):
    return LevelCoverage.from_pairs(
        (n, value) for n, values in enumerate(levels) for value in values
    )


def test_a_deficit_takes_away_an_otherwise_trusted_verdict():
    assert judge(AGREEING_SUBJECTS, False, make_coverage([1] * 9, [0.98] * 9)).trusted
    assert not judge(AGREEING_SUBJECTS, False, make_coverage([1] * 9, [0.8] * 9)).trusted


def test_one_faceless_clip_is_no_deficit():
    assert make_coverage([1] * 9, [0] + [1] * 8).find_deficit() is None


def test_a_loss_among_few_severe_clips_is_not_diluted_by_mild_ones():
    assert make_coverage([1] * 20, [1] * 60, [0.5] * 3).find_deficit() == (0.5, 1)


def test_a_loss_among_calm_clips_is_no_deficit():
    assert make_coverage([0.5] * 9, [1] * 9).find_deficit() is None
