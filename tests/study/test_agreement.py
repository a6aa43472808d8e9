import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.special import fdtri
from sklearn.metrics import cohen_kappa_score, confusion_matrix

from painscope.errors import PainscopeError
from painscope.study.agreement import agreement
from painscope.study.ratings import Rating, adjudicate, cannot_rate, import_ratings
from painscope.study.reliability import compute_f_quantiles, icc_2_1, quadratic_kappa
from tests.support import stand_in_study

SHROUT_FLEISS = [
    [9, 2, 5, 8],
    [6, 1, 3, 2],
    [8, 4, 6, 8],
    [7, 1, 2, 6],
    [10, 5, 6, 9],
    [6, 2, 4, 7],
]


def rated_study(tmp_path, table, scale="pain4"):
    study = stand_in_study(tmp_path, ["P1"] * len(table), scale)
    rows = [Rating(i + 1, "ABCD"[j], v) for i, row in enumerate(table) for j, v in enumerate(row)]
    import_ratings(study, rows, "labels.csv")
    return study


def test_icc_of_shrout_and_fleiss_worked_example(tmp_path):
    """Their 1979 table, with the figures that R's psych package prints for it."""
    found = agreement(rated_study(tmp_path, SHROUT_FLEISS, "nrs"))
    assert (found.icc.value, *found.icc.interval) == pytest.approx((0.290, 0.019, 0.761), abs=5e-4)
    assert (found.clips, len(found.pairs)) == (6, 6)


def test_icc_matches_pingouin():
    """The figures are those of pingouin 0.7.0's intraclass_corr, row ICC(A,1)."""
    table = np.array([[int(v) for v in row] for row in ("0132031201", "0122132103", "1133032202")])
    icc = icc_2_1(table.T)
    assert (icc.value, *icc.interval) == pytest.approx((0.7685714286, 0.4900660190, 0.9287733693))


def test_kappa_of_the_anxiety_ratings_in_r_irr():
    """Raters 2 and 3, as kappa2(weight = "squared") scores them, on the five values they use."""
    a, b = "36462424332333221334", "21443216111233113322"
    assert quadratic_kappa(confusion_matrix(list(a), list(b))) == pytest.approx(0.2520325, abs=1e-7)


def test_kappa_of_the_radiologists_in_the_stata_manual():
    table = np.array([[21, 12, 0, 0], [4, 17, 1, 0], [3, 9, 15, 2], [0, 0, 0, 1]])
    assert quadratic_kappa(table) == pytest.approx(0.6714, abs=5e-5)


@given(st.lists(st.tuples(st.integers(0, 10), st.integers(0, 10)), min_size=2))
def test_kappa_matches_scikit_learn(pairs):
    a, b = zip(*pairs, strict=True)
    assume(len({*a, *b}) > 1)
    expected = cohen_kappa_score(a, b, labels=range(11), weights="quadratic")
    assert quadratic_kappa(confusion_matrix(a, b, labels=range(11))) == pytest.approx(expected)


@pytest.mark.parametrize("numerator_df", [1, 5, 299, 20_000])
@pytest.mark.parametrize("denominator_df", [0.1, 1, 4.8, 300, 50_000])
def test_f_quantiles_match_scipy(numerator_df, denominator_df):
    arguments = numerator_df, denominator_df, [0.025, 0.975]
    assert compute_f_quantiles(*arguments) == pytest.approx(fdtri(*arguments), rel=1e-5)


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1, max_size=5))
def test_icc_of_any_small_table_is_finite_or_undefined(rows):
    icc = icc_2_1(np.array(rows))
    assert icc is None or np.isfinite([icc.value, *(icc.interval or ())]).all()


def test_identical_raters_agree_fully_and_constant_ones_say_nothing(tmp_path):
    perfect = agreement(rated_study(tmp_path / "a", [[0, 0], [3, 3], [1, 1]]))
    assert (perfect.icc.value, perfect.pairs[0].kappa_quadratic) == pytest.approx((1, 1))
    constant = agreement(rated_study(tmp_path / "b", [[1, 1]] * 3))
    assert (constant.icc, constant.pairs[0].kappa_quadratic) == (None, None)
    assert "undefined" in constant.summary()


def test_each_pair_is_scored_on_its_own_clips_and_rulings_change_nothing(tmp_path):
    table = [[0, 0, 3], [1, 2, None], [2, 2, None], [3, 3, None], [0, 1, None], [2, None, None]]
    study = rated_study(tmp_path, table)
    cannot_rate(study, 6, "B", "face hidden")
    adjudicate(study, 2, "A", 0)
    found = agreement(study)
    assert [(p.a, p.b, p.clips) for p in found.pairs] == [
        ("A", "B", 5),
        ("A", "C", 1),
        ("B", "C", 1),
    ]
    assert found.pairs[0].confusion.tolist() == [
        [1, 1, 0, 0],
        [0, 0, 1, 0],
        [0, 0, 1, 0],
        [0, 0, 0, 1],
    ]
    assert found.icc.value == pytest.approx(icc_2_1(np.array([r[:2] for r in table[:5]])).value)
    assert "too few clips: C" in found.summary()
    assert found.unsettled == 3


def test_one_rater_is_told_what_is_missing(tmp_path):
    with pytest.raises(PainscopeError, match="second rater"):
        agreement(rated_study(tmp_path, [[1], [2]]))
