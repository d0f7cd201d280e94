"""Time each explorer's step, from a control's new value to the finished PNG.

Each step moves one control, chosen at random, to another of its values, chosen at random. So the
walk visits slow settings as often as quick ones.

Usage: python benchmarks/sliders.py
"""

import time
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ensemble_lab import explorers

N_STEPS = 100


def step_times(explorer: Any, rng: np.random.Generator) -> list[float]:
    controls, milliseconds = list(explorer.controls.values()), []
    for _ in range(N_STEPS):
        control = controls[rng.integers(len(controls))]
        index = (control.index + rng.integers(1, len(control.options))) % len(control.options)
        start = time.perf_counter()
        control.index = int(index)
        milliseconds.append(1000 * (time.perf_counter() - start))
    return milliseconds


if __name__ == "__main__":
    print("| Explorer | Median step | Slowest step |\n|---|---|---|")
    with threadpool_limits(1):
        for name in explorers.__all__:
            if name != "explore":
                times = step_times(getattr(explorers, name)(), np.random.default_rng(0))
                print(f"| `{name}` | {np.median(times):.0f} ms | {max(times):.0f} ms |", flush=True)
