"""What the reproductions of the papers share: their options, and results that outlive a stop."""

import argparse
import json
import statistics
import sys
import time
from pathlib import Path

import torch

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"


def options(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--quick", action="store_true", help="one seed and a tenth of the steps")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--results", type=Path, help="add runs to this file, and skip those in it")
    return parser


class Runs:
    def __init__(self, chosen):
        torch.set_num_threads(1)
        self.seeds = range(1 if chosen.quick else chosen.seeds)
        self._quick, self._file = chosen.quick, chosen.results
        self._done = read_runs(self._file) if self._file and self._file.exists() else []

    def steps(self, count):
        return count // 10 if self._quick else count

    def over_seeds(self, experiment, **settings):
        """`experiment(seed=, **settings)`, a dict of figures, for each seed."""
        return [self._once(experiment, {**settings, "seed": seed}) for seed in self.seeds]

    def _once(self, experiment, settings):
        key = {"experiment": experiment.__name__, **settings}
        for run in self._done:
            if run["settings"] == key:
                return run["figures"]
        start = time.process_time()
        figures = experiment(**settings)
        print(*key.values(), f"took {time.process_time() - start:.0f} s", file=sys.stderr)
        self._done.append({"settings": key, "figures": figures})
        if self._file:
            with self._file.open("a") as file:
                print(json.dumps(self._done[-1]), file=file)
        return figures


def read_runs(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def spread(runs, figure, digits=3):
    """The mean and standard deviation over seeds."""
    values = [run[figure] for run in runs]
    deviation = f" ± {statistics.stdev(values):.{digits}f}" if len(values) > 1 else ""
    return f"{statistics.fmean(values):.{digits}f}{deviation}"


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")
