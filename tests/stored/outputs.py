"""The exports and predictions that the fixture records, for both its generator and its tests."""

from pathlib import Path

import painscope
from painscope.engine.monitoring.options import MonitorOptions
from painscope.video.file import VideoFile
from tests.lockstep import monitor_in_lockstep

FRAME_RATE = 10
WITHDRAWN_SUBJECT = "subject-withdrawn"
MONITORED_SUBJECT = "subject-1"

# By output file name: the export type and the options of `export_study`. The default model is the
# evaluated one, which reads out of fold. model.safetensors has no folds, so it uses rated clips.
EXPORTS = {
    "frames.csv": ("frames", {"model": Path("model.safetensors")}),
    "frames-out-of-fold.csv": ("frames", {}),
    "clips.csv": ("clips", {"model": Path("model.safetensors")}),
    "clips-coded.xlsx": ("clips", {"codes": True, "keep_columns": ["visit"]}),
    "episodes.csv": ("episodes", {}),
    "episodes.eaf": ("episodes", {"clips": ["subject-1_3.mp4"]}),
    "ratings.csv": ("ratings", {}),
    "ratings-coded.csv": ("ratings", {"codes": True}),
    "ratings.eaf": ("ratings", {"clips": ["subject-1_3.mp4"]}),
    "audit.csv": ("audit", {}),
    "audit-coded.csv": ("audit", {"codes": True}),
    "redcap.csv": ("redcap", {}),
    "codes.csv": ("codes", {}),
}
# By output file name: the video, and the rest video if there is one.
PREDICTIONS = {
    "predict-auto.csv": ("new-videos/episode.mp4", None),
    "predict-marked.csv": ("new-videos/episode.mp4", "new-videos/rest.mp4"),
    "predict-constant-pain.csv": ("new-videos/constant-pain.mp4", None),
    "predict-trained-on.csv": ("videos/subject-2_3.mp4", None),
}


def write_export(root, file_name, output_directory):
    export_type, options = EXPORTS[file_name]
    options = options | {"model": root / options["model"]} if "model" in options else options
    return painscope.export_study(
        root / "study", export_type, output_directory / file_name, **options
    )


def write_prediction(root, file_name, output_directory):
    video, rest_video = PREDICTIONS[file_name]
    curves = painscope.predict(
        root / "model.safetensors", root / video, rest=rest_video and root / rest_video
    )
    painscope.write_frames(curves, output_directory / file_name)


def write_monitor_session(root, output_directory):
    options = MonitorOptions(
        subject=MONITORED_SUBJECT, rest=root / "videos/subject-1_0.mp4", alert_after_s=1.0
    )
    with VideoFile(root / "new-videos/monitor.mp4") as video:
        images = [frame.rgb for frame in video.frames()]
    actions = {0.5: lambda monitor: monitor.mark("dose given")}
    output_path = output_directory / "session.csv"
    monitor_in_lockstep(
        root / "model.safetensors", images, FRAME_RATE, output_path, options, actions
    ).run()
