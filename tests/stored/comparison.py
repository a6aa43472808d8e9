"""Comparing an output with the recorded one. A later release may add columns and keys."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from pympi import Eaf

# Absolute tolerances by column name pattern. Other columns must be equal. bfloat16 moves a
# probability by up to 0.012, an intensity by 0.021 and a weight by 0.003.
TOLERANCES = {
    r"p_\d": 0.05,
    r"(peak_|mean_)?intensity": 0.1,
    r"weight_\d": 0.03,
    # A grimace is held for five frames, any of which may be the most intense.
    r"peak_(time_)?s": 0.41,
    r"peak_frame": 4,
}
SETTLING_S = 0.65
READING_COLUMNS = r"face|level|level_name|intensity|p_\d|weight_\d"


def read_table(path):
    read = pd.read_excel if path.suffix == ".xlsx" else pd.read_csv
    return read(path, dtype=str, keep_default_na=False)


def select_comparable_rows(expected, column):
    """A mask that excludes the cells of `column` that rounding alone decides."""
    if column.startswith("weight_"):
        # Weights follow standardised logits, which amplify noise unless the branch fires on some
        # of the clip's frames and not on others.
        levels = pd.to_numeric(expected["level"]).groupby(expected["video"])
        branch = int(column.removeprefix("weight_"))
        return (levels.transform("min") < branch) & (branch <= levels.transform("max"))
    if column == "peak_time_s":
        return expected.level != "0"
    return pd.Series(column != "wall_time", expected.index)


def assert_table_matches(actual_path, expected_path, *, gaps_may_be_read=False):
    actual, expected = read_table(actual_path), read_table(expected_path)
    assert len(actual) == len(expected) > 0
    assert set(expected.columns) <= set(actual.columns)
    # Release 0.1.0 smoothed a clip's first crops backwards in time, and later ones smooth forwards.
    time_s = pd.to_numeric(expected.get("time_s", pd.Series(np.inf, expected.index)))
    is_settling = time_s < SETTLING_S
    for column in expected.columns:
        mask = select_comparable_rows(expected, column)
        if gaps_may_be_read and re.fullmatch(READING_COLUMNS, column):
            mask &= expected.face == "1"
        for rows, factor in ((mask & ~is_settling, 1), (mask & is_settling, 2)):
            assert_column_matches(column, actual[column][rows], expected[column][rows], factor)


def assert_column_matches(column, actual, expected, tolerance_factor):
    tolerances = [value for pattern, value in TOLERANCES.items() if re.fullmatch(pattern, column)]
    if tolerances:
        tolerance = tolerances[0] * tolerance_factor
        expected_numbers = pytest.approx(parse_numbers(expected), abs=tolerance, nan_ok=True)
        assert parse_numbers(actual) == expected_numbers, column
    elif column == "verdict":
        for actual_text, expected_text in zip(actual, expected, strict=True):
            assert_verdict_matches(actual_text, expected_text)
    else:
        assert actual.tolist() == expected.tolist(), column


def parse_numbers(cells):
    return [float(cell or "nan") for cell in cells]


def assert_verdict_matches(actual, expected):
    """Every recorded sentence is present. A later release may add sentences."""
    for sentence in expected.split(". "):
        assert sentence in actual


def assert_json_matches(actual, expected, key=""):
    if isinstance(expected, dict):
        for name, value in expected.items():
            assert name in actual, f"{key}.{name}"
            assert_json_matches(actual[name], value, name)
    elif isinstance(expected, list):
        assert len(actual) == len(expected), key
        for actual_item, expected_item in zip(actual, expected, strict=True):
            assert_json_matches(actual_item, expected_item, key)
    elif key == "verdict":
        assert_verdict_matches(actual, expected)
    else:
        assert actual == pytest.approx(expected), key


def read_json(path):
    return json.loads(path.read_text("utf-8"))


def assert_sidecar_matches(actual_path, expected_path):
    actual, expected = read_json(actual_path), read_json(expected_path)
    del expected["painscope"]  # The version that wrote the export.
    # These hold prose, which may be reworded: column descriptions, and notes by video.
    for key in ("columns", "notes"):
        assert set(expected.pop(key, ())) <= set(actual.get(key, ())), key
    assert_json_matches(actual, expected)


def assert_elan_matches(actual_path, expected_path):
    actual, expected = Eaf(actual_path), Eaf(expected_path)
    for tier in expected.get_tier_names():
        annotations = (
            document.get_annotation_data_for_tier(tier) for document in (actual, expected)
        )
        for (*times_ms, text), (*expected_times_ms, expected_text) in zip(
            *annotations, strict=True
        ):
            if tier == "pain peaks":
                assert times_ms == pytest.approx(expected_times_ms, abs=400)
                assert float(text) == pytest.approx(float(expected_text), abs=0.1)
            elif tier == "model":
                assert times_ms == expected_times_ms
                assert_verdict_matches(text, expected_text)
            else:
                assert (times_ms, text) == (expected_times_ms, expected_text)


def assert_output_matches(actual_path, expected_path, **options):
    if expected_path.suffix == ".eaf":
        assert_elan_matches(actual_path, expected_path)
    else:
        assert_table_matches(actual_path, expected_path, **options)
        assert_sidecar_matches(
            *(path.with_name(f"{path.name}.json") for path in (actual_path, expected_path))
        )
