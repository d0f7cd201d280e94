"""Time `ensemble-lab compare` on adult, and on ten times its rows. Needs Linux or macOS.

Usage: python benchmarks/own_data.py
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from ensemble_lab import datasets


def grown(table: pd.DataFrame, times: int) -> pd.DataFrame:
    """Copies of the rows, with two columns nudged so that few are exact repeats."""
    large, rng = pd.concat([table] * times, ignore_index=True), np.random.default_rng(0)
    for column in ["age", "hours_per_week"] * (times > 1):
        large[column] += rng.integers(-2, 3, len(large))
    return large


def measure(path: Path) -> tuple[float, float, str]:
    """Seconds, peak megabytes, and what was left out."""
    if sys.platform == "win32":
        sys.exit("This measures memory in a way that needs Linux or macOS.")
    command = [sys.executable, "-m", "ensemble_lab", "compare", str(path), "--target", "income"]
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as report:
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=report).pid, 0)
        if status:
            sys.exit("compare failed: see above.")
        report.seek(0)
        left_out = " ".join(report.read().split()).partition("this size: ")[2].partition(".")[0]
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return time.perf_counter() - start, megabytes, left_out


if __name__ == "__main__":
    adult = pd.concat(datasets.load("adult"), axis=1)
    print("| Rows | Time | Peak memory | Left out as too slow |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for times in (1, 10):
            grown(adult, times).to_csv(path := Path(folder, "adult.csv"), index=False)
            seconds, megabytes, left_out = measure(path)
            row = f"{len(adult) * times:,} | {seconds:.0f} s | {megabytes:,.0f} MB | {left_out}"
            print(f"| {row} |", flush=True)
