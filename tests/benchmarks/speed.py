"""Speed and memory of whole commands, as ratios to baselines timed in the same run.

python -m tests.benchmarks.speed [PART...], where a PART is train, predict, limits or scale.
Needs the shared expression clips. Videos made for it are kept in the folder --work.
"""

import argparse
import csv
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import av
import cv2
import numpy as np
import psutil

from painscope.engine.models import study_models
from painscope.study import Study
from tests.benchmarks import baselines
from tests.conftest import SHARED

CLIPS = SHARED / "expression-clips"
PAPER_EPOCH_STEPS = 3168
RATE = 30


def command(*arguments):
    """Seconds from start to exit, and the peak GB of memory that no file backs."""
    start, peak = time.perf_counter(), 0
    words = [sys.executable, *map(str, arguments)]
    process = psutil.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [each.memory_info() for each in (process, *process.children())]
            peak = max(peak, sum(own.rss - getattr(own, "shared", 0) for own in family))
        time.sleep(0.05)
    if process.returncode:
        raise SystemExit(f"Failed: {' '.join(words)}")
    return time.perf_counter() - start, peak / 1e9


def painscope(*arguments):
    return command("-m", "painscope", *arguments)


def six_seconds(work, height, face=True):
    """A shared clip, enlarged onto a 16:9 picture with sensor noise, at a camera's bit rate."""
    path = work / f"{height}p-{'face' if face else 'empty'}.mp4"
    if path.exists():
        return path
    width, random = height * 16 // 9, np.random.default_rng(0)
    with av.open(str(CLIPS / "videos" / "s004_2.mp4")) as source:
        frames = [frame.to_ndarray(format="rgb24") for frame in source.decode(video=0)]
    room = cv2.resize(random.integers(0, 255, (18, 32, 3), np.uint8), (width + 180, height))
    noise = random.integers(0, 6, (height + 180, width, 3), np.uint8)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", RATE, {"preset": "veryfast"})
        codec = stream.codec_context
        codec.width, codec.height, codec.bit_rate = width, height, width * height * 3
        # Forwards, then back to the start, so that copies join without a jump.
        for at, number in enumerate([*range(90), *range(90, 0, -1)]):
            picture = room[:, number : number + width].copy()
            if face:
                shown = cv2.resize(frames[number], (height * 4 // 3, height))
                picture[:, height // 5 : height // 5 + shown.shape[1]] = shown
            picture = cv2.add(picture, noise[at : at + height])
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
        container.mux(stream.encode())
    return path


def repeated(clip, minutes):
    path = clip.with_stem(f"{clip.stem}-{minutes}min")
    if not path.exists():
        with av.open(str(path), "w") as out:
            for copy in range(minutes * 10):
                with av.open(str(clip)) as source:
                    video = source.streams.video[0]
                    if copy == 0:
                        stream = out.add_stream_from_template(video)
                    offset = round(6 * copy / video.time_base)
                    for packet in (packet for packet in source.demux(video) if packet.size):
                        packet.pts, packet.dts = packet.pts + offset, packet.dts + offset
                        packet.stream = stream
                        out.mux(packet)
    return path


def write_labels(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def label_rows():
    with (CLIPS / "grimace_labels.csv").open() as file:
        return list(csv.reader(file))


def model(work):
    return study_models(Study.open(work / "study"))[0].path


def predict_rate(work, source, frames):
    seconds, memory = painscope("predict", model(work), source, "--out", work / "frames.csv")
    return frames / seconds, memory


def train(work):
    study = work / "study"
    shutil.rmtree(study, ignore_errors=True)
    step_s = baselines.paper_step_s()
    labels = CLIPS / "grimace_labels.csv"
    import_s, import_gb = painscope("import", study, CLIPS / "videos", "--labels", labels)
    train_s, train_gb = painscope("train", study)
    steps = (import_s + train_s) / step_s
    print(f"One step of the paper's recipe: {step_s:.2f} s")
    print(f"Import {import_s:.1f} s, {import_gb:.2f} GB; train {train_s:.1f} s, {train_gb:.2f} GB")
    print(f"Together {steps:.1f} steps, 1/{PAPER_EPOCH_STEPS / steps:.0f} of an epoch")
    more = work / "more"
    more.mkdir(exist_ok=True)
    rows = [[f"new-{video}", f"new-{who}", label] for video, who, label in label_rows()[1:11]]
    for video, *_ in rows:
        shutil.copy(CLIPS / "videos" / video.removeprefix("new-"), more / video)
    table = write_labels(work / "more.csv", [label_rows()[0], *rows])
    painscope("import", study, more, "--labels", table)
    again_s, _ = painscope("train", study)
    print(f"Train again after ten more ratings: {again_s:.1f} s, {again_s / step_s:.1f} steps")


def predict(work):
    clip = six_seconds(work, 720)
    long = repeated(clip, 3)
    stock, tuned = baselines.stock_rate(long), baselines.tuned_stock_rate(long)
    print(f"720p: stock {stock:.1f} fps, tuned stock {tuned:.1f} fps")
    for minutes in (1, 3):
        rate, memory = predict_rate(work, repeated(clip, minutes), minutes * 60 * RATE)
        ratios = f"{rate / stock:.1f}x stock, {rate / tuned:.1f}x tuned"
        print(f"predict, {minutes} min: {rate:.0f} fps, {ratios}, {memory:.2f} GB")
    torch_s, help_s = command("-c", "import torch")[0], painscope("--help")[0]
    print(f"--help {help_s:.2f} s; import torch {torch_s:.2f} s")


def limits(work):
    for height, face in ((1080, True), (1080, False), (720, False)):
        video = repeated(six_seconds(work, height, face), 3)
        raw, rgb = baselines.decode_rates(video)
        rate, _ = predict_rate(work, video, 180 * RATE)
        print(
            f"{video.name}: {rate:.0f} fps, {rate / rgb:.2f} of decoding to RGB ({rgb:.0f} fps), "
            f"{rate / raw:.2f} of decoding without conversion ({raw:.0f} fps)"
        )
    clip, many = six_seconds(work, 720), work / "many"
    many.mkdir(exist_ok=True)
    for number in range(100):
        shutil.copy(clip, many / f"{number}.mp4")
    short, _ = predict_rate(work, many, 600 * RATE)
    long, _ = predict_rate(work, repeated(clip, 10), 600 * RATE)
    print(f"100 clips of 6 s: {short:.0f} fps, {long / short:.2f}x one long clip's time per frame")


def scale(work):
    for minutes in (6, 60):
        video = repeated(six_seconds(work, 360), minutes)
        rate, memory = predict_rate(work, video, minutes * 60 * RATE)
        print(f"predict, {minutes} min of 360p: {rate:.0f} fps, {memory:.2f} GB", flush=True)
    study, videos, (header, *rows) = work / "large", work / "large-videos", label_rows()
    shutil.rmtree(study, ignore_errors=True)
    videos.mkdir(exist_ok=True)
    table = [header]
    for copy in range(10):
        for video, subject, label in rows:
            shutil.copy(CLIPS / "videos" / video, videos / f"{copy}-{video}")
            table.append([f"{copy}-{video}", f"{copy}-{subject}", label])
    labels = write_labels(work / "large.csv", table)
    for job in (("import", study, videos, "--labels", labels), ("train", study)):
        print("{}, 2,880 clips: {:.0f} s, {:.2f} GB".format(job[0], *painscope(*job)), flush=True)


def main():
    parts = {part.__name__: part for part in (train, predict, limits, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["train", "predict"])
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "painscope-speed"))
    options = parser.parse_args()
    options.work.mkdir(exist_ok=True)
    untrained = "train" not in options.parts and not (options.work / "study").exists()
    for name in ["train"] * untrained + options.parts:
        parts[name](options.work)
        sys.stdout.flush()


if __name__ == "__main__":
    main()
