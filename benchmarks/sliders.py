"""Time each explorer's step, from a control's new value to the finished image.

Each step moves one control, chosen at random, to another of its values, chosen at random. So the
walk visits slow settings as often as quick ones. Every corner of the controls is tried too.

Usage: python benchmarks/sliders.py [STEPS]
"""

import gc
import itertools
import sys
import time
from typing import Any

import numpy as np
import psutil
from threadpoolctl import threadpool_limits

from ensemble_lab import explorers


def step(control: Any, index: int) -> float:
    start = time.perf_counter()
    control.index = index
    return 1000 * (time.perf_counter() - start)


def walk(controls: list[Any], n_steps: int, rng: np.random.Generator) -> list[float]:
    milliseconds = []
    for _ in range(n_steps):
        control = controls[rng.integers(len(controls))]
        index = (control.index + rng.integers(1, len(control.options))) % len(control.options)
        milliseconds.append(step(control, int(index)))
    return milliseconds


def corners(controls: list[Any]) -> list[float]:
    ends = [(0, len(control.options) - 1) for control in controls]
    return [
        step(control, index)
        for corner in itertools.product(*ends)
        for control, index in zip(controls, corner, strict=True)
    ]


def resident_megabytes() -> float:
    gc.collect()
    return psutil.Process().memory_info().rss / 2**20


def report(name: str, n_steps: int) -> str:
    controls, rng = list(getattr(explorers, name)().controls.values()), np.random.default_rng(0)
    first = corners(controls) + walk(controls, 100, rng)
    before = resident_megabytes()
    times = walk(controls, n_steps, rng)
    growth = resident_megabytes() - before
    return (
        f"| `{name}` | {np.median(times):.0f} ms | {max(first + times):.0f} ms | {growth:+.1f} MB |"
    )


if __name__ == "__main__":
    print("| Explorer | Median step | Slowest step | Change in memory |\n|---|---|---|---|")
    with threadpool_limits(1):
        for name in explorers.__all__:
            if name != "explore":
                print(report(name, int(sys.argv[1]) if sys.argv[1:] else 1000), flush=True)
