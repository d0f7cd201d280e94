"""Judge a function by examples, and recognise a mistake by the results that it gives."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ensemble_lab.tutor._trial import Trial
from ensemble_lab.tutor._values import describe, same, shape_of
from ensemble_lab.tutor._verdict import Vague

Case = dict[str, Any]


@dataclass(frozen=True)
class Examples:
    """A judge that compares the answer with a right function, on tiny cases and then fresh ones.

    A mistake is the sentence that names it, and a function that makes it. In a search, where
    several results can be equally good, `cost(result, **case)` says how good one is.
    """

    cases: Callable[[np.random.Generator], Iterable[Case]]
    right: Callable[..., Any]
    mistakes: list[tuple[str, Callable[..., Any]]]
    cost: Callable[..., float | None] | None = None  # None for a result of the wrong form

    def __call__(self, trial: Trial, rng: np.random.Generator) -> None:
        cases = list(self.cases(rng))
        results = [trial(**case) for case in cases]
        for number, (case, result) in enumerate(zip(cases, results, strict=True)):
            expected = self.right(**case)
            if not self._is_as_good(result, expected, case):
                message = self._name_mistake(cases, results, number) or Vague(
                    _mismatch(result, expected)
                )
                trial(**case)  # again, so that the input and the prints on show are this case's
                raise trial.wrong(
                    message, expected=self._show(expected, case), yours=self._show(result, case)
                )

    def _is_as_good(self, result: Any, other: Any, case: Case) -> bool:
        cost = self.cost(result, **case) if self.cost else None
        if self.cost is None or cost is None:
            return same(result, other)
        return same(cost, self.cost(other, **case))

    def _show(self, result: Any, case: Case) -> str:
        cost = self.cost(result, **case) if self.cost else None
        return describe(result) + ("" if cost is None else f", which costs {cost:g}")

    def _name_mistake(self, cases: list[Case], results: list[Any], failed: int) -> str:
        """The mistake that gives the failing result, and nearly all the others as well."""
        best, most = "", 0.75 * len(cases)
        for message, mistake in self.mistakes:
            matches = [self._gives(mistake, *pair) for pair in zip(cases, results, strict=True)]
            if matches[failed] and sum(matches) > most:
                best, most = message, sum(matches)
        return best

    def _gives(self, mistake: Callable[..., Any], case: Case, result: Any) -> bool:
        try:
            with warnings.catch_warnings(action="ignore"):
                return self._is_as_good(result, mistake(**case), case)
        except (ValueError, IndexError, ZeroDivisionError):  # a mistake may crash on some cases
            return False


def _mismatch(result: Any, expected: Any) -> str:
    if shape_of(expected) and shape_of(result) == () and not np.isscalar(result):
        return f"Your result is {_form(result)}. Return a list or an array."
    if shape_of(result) != shape_of(expected):
        return f"Your result is {_form(result)}, but it should be {_form(expected)}."
    return "Your result differs on this input. Work it by hand, and see where your code turns off."


def _form(value: Any) -> str:
    shape = shape_of(value)
    if shape is None:
        return "a list of unequal parts"
    if not shape:
        return "a single value" if np.isscalar(value) else f"a {type(value).__name__}"
    return f"of length {shape[0]}" if len(shape) == 1 else f"of shape {shape}"
