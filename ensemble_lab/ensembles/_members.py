"""The one place that deals with members: cloning, seeding, fitting, and reading their answers.

Any scikit-learn estimator or pipeline can be a member. It gets X as the user gave it, and the
original labels. Our own trees take a short cut: X is checked and sorted once for all of them.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, effective_n_jobs
from sklearn.base import BaseEstimator, ClassifierMixin, clone, is_classifier
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from ensemble_lab._inputs import check_columns, check_features
from ensemble_lab._parameters import check_n_jobs
from ensemble_lab._ties import first_best
from ensemble_lab._types import Array, Model, Table
from ensemble_lab.ensembles._combine import ballots
from ensemble_lab.ensembles._sampling import Bag
from ensemble_lab.trees import DecisionTreeClassifier, DecisionTreeRegressor
from ensemble_lab.trees._predict import as_columns
from ensemble_lab.trees._presort import presort


def is_our_tree(model: Model) -> bool:
    # Not isinstance: a subclass may fit in its own way, and the short cut would skip that.
    return type(model) in (DecisionTreeClassifier, DecisionTreeRegressor)


def check_member(member: Model, ensemble: Model, name: str = "estimator") -> Model:
    """An unfitted copy of a model that suits the ensemble. A frozen model is its own copy."""
    kind = "classifier" if is_classifier(ensemble) else "regressor"
    if isinstance(member, type):
        raise ValueError(f"{name} is a class. Pass an instance: {member.__name__}().")
    if not all(hasattr(member, method) for method in ("fit", "predict", "get_params")):
        raise ValueError(f"{name} is {member!r}. Pass a {kind} with fit, predict and get_params.")
    if is_classifier(member) != is_classifier(ensemble):
        raise ValueError(f"{name} is {member!r}, which is not a {kind}. Pass a {kind}.")
    return clone(member)


def check_prefit(name: str, member: Model) -> Model:
    check_is_fitted(member, msg=f'Member {name!r} is not fitted. Fit it, or leave out cv="prefit".')
    return member


def tags_for(tags: Tags, templates: list[Model], *, also: bool = False) -> Tags:
    """An ensemble takes what all of its members take. `also` keeps the limits already in `tags`."""
    theirs = [get_tags(model) for model in templates if isinstance(model, BaseEstimator)]
    for name in ("allow_nan", "sparse"):
        takers = [other.input_tags for other in [*theirs, *[tags] * also]]
        setattr(tags.input_tags, name, all(getattr(taker, name) for taker in takers))
    if tags.classifier_tags:
        kinds = [other.classifier_tags for other in theirs if other.classifier_tags]
        tags.classifier_tags.multi_class &= all(kind.multi_class for kind in kinds)
    return tags


def read_features(ensemble: Model, template: Model, X: Table, *, reset: bool) -> Table:
    """Check X for our trees. For other members check only its columns: they know what they take."""
    check = check_features if is_our_tree(template) else check_columns
    return check(ensemble, X, reset=reset)


def in_parallel(
    work: Callable[..., Any], jobs: Iterable[tuple], n_jobs: int | None, template: Model
) -> Iterator[Any]:
    """The result of each job, in order. Our trees release the GIL, so threads suit them."""
    if check_n_jobs(n_jobs) == 1 or (n_jobs is None and effective_n_jobs(None) == 1):
        return (work(*job) for job in jobs)
    prefer = "threads" if is_our_tree(template) else None
    return Parallel(n_jobs, prefer=prefer, return_as="generator")(
        delayed(work)(*job) for job in jobs
    )


class Trainer:
    """Fits copies of any model to bags of one training set."""

    def __init__(self, template: Model, X: Table, y: Array, weights: Array | None) -> None:
        self.template, self.X, self.y, self.weights = template, X, y, weights

    def fit(self, bag: Bag, weights: Array | None = None) -> Model:
        """A member fitted on the bag, with these weights or else the training set's own."""
        if isinstance(self.template, FrozenEstimator):
            return self.template
        X, y = take(self.X, bag.rows, bag.features), self.y[bag.rows]
        # Many classifiers refuse a bag with one class. If all of y is so, let them say it.
        if is_classifier(self.template) and (y == y[0]).all() and (self.y != y[0]).any():
            return OneClassMember().fit(X, y)
        member = clone(self.template) if bag.seed is None else reseeded(self.template, bag.seed)
        weights = self.weights if weights is None else weights
        if weights is None:
            return member.fit(X, y)
        if not takes_weights(member):
            raise ValueError(
                f"{member!r} takes no sample_weight. Leave the weights out, "
                "or pass another member. "
                "(Bagging can do without, if bootstrap=True and there are no groups.)"
            )
        return member.fit(X, y, **{_weight_argument(member): weights[bag.rows]})

    def fit_weighted(self, weights: Array, rng: np.random.Generator) -> Model:
        """A member fitted on all the rows to which these weights give any."""
        return self.fit(Bag(np.flatnonzero(weights), None, int(rng.integers(2**31))), weights)


class TreeTrainer:
    """Fits copies of one of our trees. A bag becomes row weights, so no row is copied."""

    def __init__(
        self, template: Model, X: Array, y: Array, weights: Array | None, names: Array | None
    ) -> None:
        self.template, self.names = clone(template), names
        self.target = self.template._encode(y, len(X))
        self.grower = self.template._grower(presort(X))
        self.weights = np.ones(len(X)) if weights is None else weights
        if names is not None:
            self.template.feature_names_in_ = names

    def fit(self, bag: Bag) -> Model:
        tree, grower = self.template._twin(bag.seed), self.grower
        if bag.features is not None:
            if self.names is not None:
                tree.feature_names_in_ = _names_of(self.names, bag.features)
            grower = tree._grower(grower.X.take(bag.features))
        times_drawn = np.bincount(bag.rows, minlength=len(self.target))
        return tree._grow(grower, self.target, times_drawn * self.weights)

    def fit_weighted(self, weights: Array, rng: np.random.Generator) -> Model:
        # Starting a generator for each tree would take half as long as growing a stump.
        return self.template._twin(rng)._grow(self.grower, self.target, weights)


def trainer_for(
    ensemble: Model, template: Model, X: Table, y: Array, weights: Array | None
) -> Trainer | TreeTrainer:
    if is_our_tree(template):
        return TreeTrainer(template, X, y, weights, getattr(ensemble, "feature_names_in_", None))
    return Trainer(template, X, y, weights)


class Examiner:
    """Asks fitted members about one set of rows, and gives their answers in one form.

    That form has a row for each row of X, and a column for each of the ensemble's classes or, in
    regression, a single column.
    """

    def __init__(self, template: Model, X: Table, classes: Array | None, hard: bool) -> None:
        self.are_our_trees = is_our_tree(template)
        self.X = as_columns(X) if self.are_our_trees else X
        self.classes, self.hard = classes, hard

    def ask(self, member: Model, features: Array | None, rows: Array | None = None) -> Array:
        if self.are_our_trees:
            return self._ask_tree(member, features, rows)
        return answer(member, take(self.X, rows, features), self.classes, self.hard)

    def votes(self, member: Model) -> Array:
        """The number of the class that a member, given all the features, names for each row."""
        if self.are_our_trees:
            return first_best(member.tree_.value[:, 0]).take(member.tree_.leaves(self.X))
        return self.ask(member, None).argmax(axis=1)

    def _ask_tree(self, tree: Model, features: Array | None, rows: Array | None) -> Array:
        columns = self.X if features is None else self.X.take(features, axis=0)
        leaves = tree.tree_.leaves(columns if rows is None else columns.take(rows, axis=1))
        by_node = tree.tree_.value[:, 0]
        if self.hard:
            by_node = ballots(first_best(by_node), np.arange(by_node.shape[1]))
        return by_node.take(leaves, axis=0)


def answer(member: Model, X: Table, classes: Array | None, hard: bool) -> Array:
    """One member's answer, in the form that `Examiner` describes."""
    if classes is None:
        return np.asarray(member.predict(X), dtype=float).reshape(-1, 1)
    if hard or not hasattr(member, "predict_proba"):
        return ballots(np.ravel(member.predict(X)), classes)
    return align_columns(member.predict_proba(X), member.classes_, classes)


def decisions(model: Model, X: Table, classes: Array, cure: str = "drop it") -> Array:
    """A decision function has no value that stands for "never", so no class may be missing."""
    if unseen := np.setdiff1d(classes, model.classes_).tolist():
        raise ValueError(
            f"Class {unseen[0]!r} is too rare for these folds: a model that gives a decision "
            f"function never saw it. Add rows of it, or {cure}."
        )
    return np.asarray(model.decision_function(X))


def score(ensemble: Model, y: Array, predicted: Array, weights: Array) -> float:
    """Accuracy, or R squared, which for a constant y is 1 if it is predicted and 0 if not."""
    if is_classifier(ensemble):
        return float(np.average(y == predicted, weights=weights))
    if np.ptp(y[weights > 0]) == 0:
        return float(np.allclose(predicted[weights > 0], y[weights > 0], rtol=1e-12, atol=0))
    missed = np.average((y - predicted) ** 2, weights=weights)
    return float(
        1 - missed / np.average((y - np.average(y, weights=weights)) ** 2, weights=weights)
    )


class OneClassMember(ClassifierMixin, BaseEstimator):
    """Stands in for a member whose bag held a single class, and always says that class."""

    def fit(self, X: Table, y: Array) -> "OneClassMember":
        self.classes_ = np.unique(y)
        return self

    def predict(self, X: Table) -> Array:
        return self.classes_.repeat(np.shape(X)[0])

    def predict_proba(self, X: Table) -> Array:
        return np.ones((np.shape(X)[0], 1))


def align_columns(probabilities: Array, member_classes: Array, classes: Array) -> Array:
    """A member's probabilities under the ensemble's classes, with zero for any it never saw."""
    aligned = np.zeros((len(probabilities), len(classes)))
    aligned[:, np.searchsorted(classes, member_classes)] = probabilities
    return aligned


def reseeded(template: Model, seed: int) -> Model:
    """An unfitted copy in which every `random_state`, however nested, follows from `seed`."""
    member, rng = clone(template), np.random.default_rng(seed)
    names = sorted(name for name in member.get_params() if name.split("__")[-1] == "random_state")
    return member.set_params(**{name: int(rng.integers(2**31)) for name in names})


def take(X: Table, rows: Array | None, features: Array | None) -> Table:
    """Some rows and features of X, in X's own type. None stands for all."""
    is_pandas = isinstance(X, pd.DataFrame | pd.Series)
    if rows is not None:
        X = X.iloc[rows] if is_pandas else X[rows]
    if features is None:
        return X
    if not is_pandas:
        return X[:, features]
    return X.iloc[:, features].set_axis(_names_of(X.columns.to_numpy(), features), axis=1)


def _names_of(names: Array, features: Array) -> Array:
    """The names of drawn features. One that was drawn again gets a number, to stay unique."""
    if not all(isinstance(name, str) for name in names):
        return np.arange(len(features))
    seen: Counter[str] = Counter()
    unique = []
    for name in names[features]:
        seen[name] += 1
        unique.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return np.array(unique, dtype=object)


def takes_weights(model: Model) -> bool:
    return (
        takes_weights(model[-1])
        if isinstance(model, Pipeline)
        else has_fit_parameter(model, "sample_weight")
    )


def _weight_argument(model: Model) -> str:
    """The name under which a model's `fit` takes weights."""
    if isinstance(model, Pipeline):
        return f"{model.steps[-1][0]}__{_weight_argument(model[-1])}"
    return "sample_weight"
