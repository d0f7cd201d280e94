"""Time our estimators beside scikit-learn's, on one thread, taking turns within one run.

Usage: python benchmarks/speed.py [ROUNDS]
"""

import sys
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import ensemble, tree
from sklearn.datasets import make_classification
from threadpoolctl import threadpool_limits

import ensemble_lab


class Contest(NamedTuple):
    name: str
    ours: Any
    theirs: Any
    X: np.ndarray  # the even rows train, and the odd rows test
    y: np.ndarray


def contests() -> Iterator[Contest]:
    large = make_classification(40_000, 20, n_informative=10, random_state=0)
    digits = [part.to_numpy() for part in ensemble_lab.datasets.load("digits")]
    letters, junction = ensemble_lab.datasets.load("splice")
    splice = pd.get_dummies(letters).to_numpy(float), pd.factorize(junction)[0]
    for name, kind, data in [
        ("Forest, 20,000 x 20", "RandomForestClassifier", large),
        ("Forest, digits", "RandomForestClassifier", digits),
        ("Forest, one-hot splice", "RandomForestClassifier", splice),
        ("Extra trees, 20,000 x 20", "ExtraTreesClassifier", large),
        ("One full tree, 20,000 x 20", "DecisionTreeClassifier", large),
        ("AdaBoost, 50 stumps, 20,000 x 20", "AdaBoostClassifier", large),
        ("Gradient boosting, 20,000 x 20", "GradientBoostingClassifier", large),
        ("Histogram boosting, 20,000 x 20", "HistGradientBoostingClassifier", large),
    ]:
        theirs = getattr(tree if kind.startswith("Decision") else ensemble, kind)
        yield Contest(name, getattr(ensemble_lab, kind)(), theirs(), *data)


def measure(model: Any, X: np.ndarray, y: np.ndarray, seed: int) -> tuple[float, float, float]:
    """Seconds to fit, seconds to predict, and accuracy."""
    train, test = X[::2].copy(), X[1::2].copy()
    start = time.perf_counter()
    model.set_params(random_state=seed).fit(train, y[::2])
    fitted = time.perf_counter()
    predicted = model.predict(test)
    return fitted - start, time.perf_counter() - fitted, float(np.mean(predicted == y[1::2]))


def report(contest: Contest, n_rounds: int) -> str:
    pair = contest.ours, contest.theirs
    for model in pair:  # compiling and first imports are not part of the race
        measure(model, contest.X[:400], contest.y[:400], seed=0)
    rounds = np.array(
        [[measure(m, contest.X, contest.y, seed) for m in pair] for seed in range(n_rounds)]
    )
    fit, predict = np.median(rounds[:, 1, :2] / rounds[:, 0, :2], axis=0)
    seconds, (ours, theirs) = np.median(rounds[:, 0, 0]), rounds[:, :, 2].mean(axis=0)
    return (
        f"| {contest.name} | {fit:.1f} | {predict:.1f} | {seconds:.2f} s | {ours:.3f} | "
        f"{theirs:.3f} |"
    )


if __name__ == "__main__":
    print(
        "| Work | Fit, times as fast | Predict, times as fast | Our fit | Our accuracy | Theirs |"
    )
    print("|---|---|---|---|---|---|")
    with threadpool_limits(1):
        for contest in contests():
            print(report(contest, int(sys.argv[1]) if sys.argv[1:] else 5), flush=True)
