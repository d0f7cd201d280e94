"""Measure memory in a new process, where nothing that ran earlier has left room to reuse."""

import multiprocessing
import re
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

OWN = Path("/proc/self")


def apart(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def megabytes(work: Callable[[], object]) -> tuple[float, float]:
    """The memory in use before the work, and at its peak. Only Linux tells; elsewhere, NaN."""
    if not OWN.exists():
        return float("nan"), float("nan")
    (OWN / "clear_refs").write_text("5")  # forget the peak so far
    before = _read("VmRSS")
    work()
    return before, _read("VmHWM")


def _read(name: str) -> float:
    return int(re.findall(rf"{name}:\s*(\d+)", (OWN / "status").read_text())[0]) / 1024
