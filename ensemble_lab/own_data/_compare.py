"""`compare`: every contender on the same folds."""

import copy
import pickle
import time
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold

from ensemble_lab._notebook import progress_bar
from ensemble_lab._parameters import check_choice, generator_from
from ensemble_lab._types import Array, Model, Seed
from ensemble_lab.metrics import brier_score_loss
from ensemble_lab.own_data._comparison import Comparison
from ensemble_lab.own_data._contenders import ENSEMBLE, Contender, contenders
from ensemble_lab.own_data._problem import N_FOLDS, Problem, problem_from

_FEW_ROWS = 1500  # up to here the folds are cut twice, since one cut says too little
_LOPSIDED = 0.9


def compare(
    table: pd.DataFrame,
    target: Any,
    *,
    task: str | None = None,
    drop: Any = (),
    keep: Any = (),
    metric: str | None = None,
    random_state: Seed = 0,
) -> Comparison:
    """Cross-validate a baseline, single models and ensembles, and say if an ensemble is worth it.

    The rows are shuffled, so they must not come in groups or in time order. Print the result or,
    in a notebook, let a cell end with it. It has a `table`, a `verdict`, `warnings` and `notes`,
    each fold's `scores`, and `plot()`.

    Parameters
    ----------
    target : column name
        What to predict from all the other columns.
    task : "classification", "regression" or None
        None takes text, two values, or up to 12 whole numbers as classes.
    drop, keep : column names
        Columns not to use, and columns to use even if they look like identifiers.
    metric : "error", "brier", "rmse" or None
        Lower is better for all. None is the root mean squared error in regression. For classes it
        is the error rate, or the Brier score if one class holds over 90% of the rows.
    random_state : int, Generator, RandomState or None
        Seeds the folds and the models.
    """
    seed = int(generator_from(random_state).integers(2**31))
    problem = problem_from(table, target, task, drop, keep)
    metric, notes = _choose_metric(problem, metric)
    everyone = contenders(len(problem.y), problem.features.width, problem.n_classes, seed)
    field = [contender for contender in everyone if contender.is_affordable]
    if slow := [contender.name for contender in everyone if not contender.is_affordable]:
        notes.append(f"Left out as too slow for a table of this size: {', '.join(slow)}.")
    with warnings.catch_warnings(action="ignore"):  # about rare classes, which the audit reports
        records = pd.DataFrame(_race(problem, field, metric, seed))
    failures = records.dropna(subset="failure").groupby("model")["failure"].first()
    notes += [
        f"Left out {name}, which could not be fitted. {why}" for name, why in failures.items()
    ]
    records = records[~records["model"].isin(failures.index)]
    if ENSEMBLE not in records["kind"].to_numpy():
        raise ValueError(f"No ensemble could be fitted. {failures.iloc[-1]}")
    return Comparison.of(records, problem, target, metric, problem.notes + notes)


def _choose_metric(problem: Problem, asked: str | None) -> tuple[str, list[str]]:
    choices = ["error", "brier"] if problem.n_classes else ["rmse"]
    if asked is not None:
        return check_choice("metric", asked, choices), []
    if problem.n_classes and (share := np.bincount(problem.y).max() / len(problem.y)) > _LOPSIDED:
        why = (
            f"One class holds {share:.1%} of the rows, so the Brier score replaces the error rate."
        )
        return "brier", [why]
    return choices[0], []


def _race(problem: Problem, field: list[Contender], metric: str, seed: int) -> Iterator[dict]:
    X, y = problem.features.X, problem.y
    splitter = (RepeatedStratifiedKFold if problem.n_classes else RepeatedKFold)(
        n_splits=N_FOLDS, n_repeats=2 if len(y) <= _FEW_ROWS else 1, random_state=seed
    )
    folds = list(splitter.split(X, y))
    _compile(field, problem.n_classes > 0)
    heats = [(fold, contender) for fold in range(len(folds)) for contender in field]
    for fold, contender in progress_bar(heats, "Comparing"):
        train, test = folds[fold]
        if contender is field[0]:
            encoder = problem.features.encoder()
            seen, unseen = encoder.fit_transform(X[train]), encoder.transform(X[test])
        record = {"fold": fold, "model": contender.name, "kind": contender.kind, "failure": None}
        try:
            model, start = copy.deepcopy(contender.model), time.perf_counter()
            model.fit(seen, y[train])
            record["fit_seconds"] = time.perf_counter() - start
            record |= {"latency_ms": 1000 * _latency(model, unseen), "size_kb": _size(model) / 1000}
            yield record | {"score": _score(model, unseen, y[test], metric, problem.n_classes)}
        except ValueError as error:  # AdaBoost, say, if no first member beats chance
            yield record | {"failure": str(error).split(". ")[0].rstrip(".") + "."}


def _compile(field: list[Contender], is_classes: bool) -> None:
    """Or the first model to use a compiled kernel would be charged for loading it."""
    X = np.arange(60.0)[:, None]
    for contender in field:
        if contender.name in ("tree", "gradient boosting"):
            copy.deepcopy(contender.model).fit(X, X[:, 0] > 30 if is_classes else X[:, 0]).predict(
                X
            )


def _score(model: Model, X: Array, y: Array, metric: str, n_classes: int) -> float:
    if metric == "brier":
        shares = np.zeros((len(y), n_classes))
        shares[:, model.classes_] = model.predict_proba(X)
        return brier_score_loss(y, shares, labels=range(n_classes))
    missed = model.predict(X) - y
    return float(np.mean(missed != 0) if metric == "error" else np.sqrt(np.mean(missed**2)))


def _latency(model: Model, X: Array) -> float:
    """Seconds to answer for a single row."""
    times = []
    for row in X[:3]:
        start = time.perf_counter()
        model.predict(row[None])
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def _size(model: Model) -> int:
    """Bytes when pickled. Arrays are counted where they lie, not copied."""
    arrays: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(model, protocol=5, buffer_callback=arrays.append)
    return len(rest) + sum(memoryview(array).nbytes for array in arrays)
