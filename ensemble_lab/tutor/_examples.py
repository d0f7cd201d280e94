"""Judge a function by examples, and recognise a mistake by the results that it gives."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ensemble_lab.tutor._mismatch import mismatch
from ensemble_lab.tutor._trial import Trial
from ensemble_lab.tutor._values import describe, same
from ensemble_lab.tutor._verdict import Rejected, Vague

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
        cases, results = list(self.cases(rng)), []
        try:
            for case in cases:
                results.append(trial(**case))
        except Rejected:
            # A crash on a late case must not hide a mistake that shows on the tiny ones. One
            # result alone could match a mistake by chance.
            if len(results) > 1:
                self._compare(trial, cases[: len(results)], results)
            raise
        self._compare(trial, cases, results)

    def _compare(self, trial: Trial, cases: list[Case], results: list[Any]) -> None:
        for number, (case, result) in enumerate(zip(cases, results, strict=True)):
            expected = self.right(**case)
            if not self._is_as_good(result, expected, case):
                named = self._name_mistake(cases, results, number)
                message = named or Vague(mismatch(result, expected))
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
