import json
import tempfile

import openpyxl
import pandas as pd
import pytest

from painscope.errors import Cancelled, PainscopeError
from painscope.export import sheets
from painscope.export.frames import write_frames
from tests.support import drawn_curve

COLUMNS = (
    "video subject frame time_s face level level_name intensity p_1 p_2 p_3 "
    "weight_1 weight_2 weight_3 rest model trained_on gap_reason"
)


@pytest.mark.parametrize(("suffix", "read"), [(".csv", pd.read_csv), (".XLSX", pd.read_excel)])
def test_one_row_for_each_frame_and_empty_cells_for_a_gap(tmp_path, suffix, read):
    out = tmp_path / f"frames{suffix}"
    curves = [drawn_curve([0, None, 3], subject="José 李"), drawn_curve([2], video='b, "c".mp4')]
    assert write_frames(iter(curves), out) == 2

    table = read(out)
    assert " ".join(table.columns) == COLUMNS
    assert table.iloc[2].tolist()[:-1] == [
        *("a.mp4", "José 李", 2, 0.2, 1, 3, "severe", 2.7, 0.9, 0.9, 0.9),
        *[pytest.approx(0.9)] * 3,
        *("auto", "0123abcd", 0),
    ]
    assert table.face.tolist() == [1, 0, 1, 1]
    assert table.gap_reason.fillna("").tolist() == ["", "no_face", "", ""]
    assert table.loc[1, "level":"weight_3"].isna().all()
    assert table.video[3] == 'b, "c".mp4'
    about = json.loads((tmp_path / f"{out.name}.json").read_text())
    assert list(about["columns"]) == list(table.columns)
    assert about["model"]["verdict"] == curves[0].model.verdict


def test_an_hour_of_weights_still_sums_to_one(tmp_path):
    write_frames([drawn_curve([0] * 107_000 + [2] * 1000)], tmp_path / "hour.csv")
    table = pd.read_csv(tmp_path / "hour.csv")
    assert table.frame.tolist() == list(range(108_000))
    assert table.filter(like="weight").sum().tolist() == pytest.approx([1, 1, 1], abs=1e-6)


def test_a_formula_stays_text(tmp_path):
    curve = drawn_curve([1], subject="=1+1", attributes={"@level": "-2.5", "Frame": "#N/A\x01"})
    write_frames([curve], tmp_path / "f.csv")
    header, row = (tmp_path / "f.csv").read_bytes().splitlines()
    assert header.startswith(b"\xef\xbb\xbfvideo,")
    assert header.endswith(b",'@level,clip_Frame")
    assert row.startswith(b"a.mp4,'=1+1,")
    assert b",-2.5," in row

    write_frames([curve], tmp_path / "f.xlsx")
    book = openpyxl.load_workbook(tmp_path / "f.xlsx")
    assert (book["frames"]["B2"].value, book["frames"]["B2"].data_type) == ("=1+1", "s")
    assert book["about"]["B2"].value == curve.model.verdict


@pytest.mark.parametrize(("frames", "sizes"), [(8, [4, 4]), (9, [4, 4, 1])])
def test_a_sheet_past_the_row_limit_is_split(tmp_path, monkeypatch, frames, sizes):
    monkeypatch.setattr(sheets, "EXCEL_ROWS", 5)
    write_frames([drawn_curve([0] * frames)], tmp_path / "f.xlsx")
    *parts, _about = pd.read_excel(tmp_path / "f.xlsx", sheet_name=None).values()
    assert [len(part) for part in parts] == sizes
    assert pd.concat(parts).frame.tolist() == list(range(frames))


@pytest.mark.parametrize("name", ["f.csv", "f.xlsx"])
def test_a_cancelled_export_leaves_the_old_file_and_no_other(tmp_path, monkeypatch, name):
    def curves():
        yield drawn_curve([1])
        raise Cancelled

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (tmp_path / name).write_text("old")
    with pytest.raises(Cancelled):
        write_frames(curves(), tmp_path / name)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "old")]


def test_a_video_is_never_a_table(tmp_path):
    with pytest.raises(PainscopeError, match=r"\.csv or \.xlsx"):
        write_frames([drawn_curve([1])], tmp_path / "source.mp4")
