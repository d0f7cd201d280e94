"""Time the library beside scikit-learn, its Intel extension, LightGBM and XGBoost, on one thread.

Usage: pip install -e ".[bench]" && python benchmarks/speed.py [WORD ...]

Words such as "digits" pick some of the work. A library that is not installed is left out.
"""

import itertools
import sys
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from contests import CONTESTS, REFERENCE, Contest, Entrant
from peak import apart, megabytes
from threadpoolctl import threadpool_limits

FEWEST_ROUNDS, MOST_ROUNDS, ENOUGH_SECONDS = 5, 30, 15


def run(entrant: Entrant, data: list[Any], seed: int) -> dict[str, float]:
    """Seconds to fit, seconds to predict, and accuracy. A metric has only a time and a value."""
    (X, X_new, y, y_new), make = data, entrant.load()
    with threadpool_limits(1):
        start = time.perf_counter()
        if X_new is None:
            value = make(y, X)
            return {"fit": time.perf_counter() - start, "predict": np.nan, "accuracy": value}
        model = make(random_state=seed).fit(X, y)
        fitted = time.perf_counter()
        predicted = model.predict(X_new)
        end = time.perf_counter()
    return {"fit": fitted - start, "predict": end - fitted, "accuracy": np.mean(predicted == y_new)}


def warm_up(entrant: Entrant, data: list[Any]) -> None:
    """Compiling and first imports are no part of the race."""
    run(entrant, [None if part is None else part[:200] for part in data], seed=0)


def added_memory(entrant: Entrant, data: list[Any]) -> float:
    warm_up(entrant, data)
    before, peak = megabytes(lambda: run(entrant, data, seed=0))
    return peak - before


def rounds(contest: Contest, entrants: dict[str, Entrant]) -> Iterator[dict[str, Any]]:
    """The libraries take turns on the same data, so a slow minute slows them all."""
    for entrant in entrants.values():
        warm_up(entrant, contest.data(0))
    deadline = time.perf_counter() + ENOUGH_SECONDS
    for seed in itertools.count():
        if seed == MOST_ROUNDS or (seed >= FEWEST_ROUNDS and time.perf_counter() > deadline):
            return
        data = contest.data(seed)
        for name, entrant in entrants.items():
            yield {"library": name, "seed": seed} | run(entrant, data, seed)


def table_rows(work: str, contest: Contest) -> Iterator[str]:
    entrants = {name: entrant for name, entrant in contest.entrants.items() if entrant.is_installed}
    results = pd.DataFrame(rounds(contest, entrants)).set_index(["library", "seed"])
    for place, (name, entrant) in enumerate(entrants.items()):
        own = results.loc[name]
        fit, predict = (results.loc[REFERENCE] / own)[["fit", "predict"]].median()
        cells = [
            "" if place else work,
            name,
            f"{own['fit'].median():.3f} s",
            f"{fit:.1f}",
            "" if np.isnan(predict) else f"{predict:.1f}",
            f"{own['accuracy'].mean():.4f}",
            f"{apart(added_memory, entrant, contest.data(0)):.0f} MB",
        ]
        yield f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    words = [word.lower() for word in sys.argv[1:]] or [""]
    chosen = [work for work in CONTESTS if any(word in work.lower() for word in words)]
    if not chosen:
        sys.exit(f"No work matches. Pass a word from one of these: {'; '.join(CONTESTS)}.")
    print("| Work | Library | Fit | Fit speed | Predict speed | Accuracy | Memory added |")
    print("|---|---|---|---|---|---|---|")
    for work in chosen:
        print("\n".join(table_rows(work, CONTESTS[work])), flush=True)
