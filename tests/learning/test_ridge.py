import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from painscope.learning.augmentation import Augmentation, augment_crops
from painscope.learning.ridge import RowGroup, solve_ridge


def make_maps(rng, row_count):
    """Four cells, whose 64 channels span only 8 dimensions, so that PCA loses nothing."""
    return (
        rng.normal(size=(row_count, 4, 8)) @ np.random.default_rng(0).normal(size=(8, 64))
    ).astype("f")


@given(st.integers(0, 99))
def test_ridge_regression_recovers_a_linear_map(seed):
    rng = np.random.default_rng(seed)
    maps, new_maps, weights = make_maps(rng, 2000), make_maps(rng, 50), rng.normal(size=(2, 4, 64))
    targets = np.einsum("ncf,ocf->no", maps, weights)
    fitted = solve_ridge([RowGroup(maps, targets, 1.0)], 1e-3).numpy()
    actual, expected = (np.einsum("ncf,ocf->no", new_maps, w).ravel() for w in (fitted, weights))
    assert np.corrcoef(actual, expected)[0, 1] > 0.995


def test_a_groups_weight_does_not_depend_on_its_row_count():
    rng = np.random.default_rng(0)
    first, second = (RowGroup(make_maps(rng, 60), rng.normal(size=(60, 1)), 1.0) for _ in range(2))
    repeated = RowGroup(second.maps.repeat(3, 0), second.targets.repeat(3, 0), 1.0)
    expected = solve_ridge([first, second], 1.0).numpy()
    assert solve_ridge([first, repeated], 1.0).numpy() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("augmentation", Augmentation)
@given(st.integers(1, 12), st.sampled_from([0, 1, 255]))
def test_an_augmented_row_depends_only_on_its_crop_and_index(augmentation, row_count, max_value):
    crops = np.random.default_rng(0).integers(0, max_value, (row_count, 96, 96), np.uint8, True)
    rows = augmentation.select_rows(row_count)
    together = augment_crops(crops[rows], rows, augmentation, [7])
    assert together.shape == (len(rows), 96, 96) and together.dtype == np.uint8
    assert np.array_equal(
        together[-1:], augment_crops(crops[rows[-1:]], rows[-1:], augmentation, [7])
    )
