"""The three kinds of task: a number, a choice, and a function."""

import dis
import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from types import CodeType
from typing import Any

import numpy as np

from ensemble_lab.tutor._trial import Trial, handed_over
from ensemble_lab.tutor._values import describe
from ensemble_lab.tutor._verdict import Outcome, Rejected, Vague, Verdict
from ensemble_lab.tutor._watch import is_borrowed

Judge = Callable[[Trial, np.random.Generator], None]


@dataclass(frozen=True, kw_only=True)
class Task:
    name: str  # the lesson's number, then the name of the answer: "01_plurality"
    title: str
    points: int
    hints: tuple[str, ...]
    moral: str  # what a right answer is told

    def verdict(self, answer: Any, seed: int | None = None) -> Verdict:
        """Judge an answer, on inputs drawn from `seed`, or on fresh ones."""
        if answer is Ellipsis or answer is None:
            message = "Put your answer in place of the `...`, run that cell, then run this one."
            return Verdict(Outcome.NOT_ATTEMPTED, message)
        try:
            with np.errstate(all="ignore"):  # a wrong answer may well hold inf or NaN
                self._examine(answer, np.random.default_rng(seed))
        except Rejected as rejection:
            return rejection.verdict
        except Exception as error:  # a result so strange that it broke the comparison
            message = (
                "The check could not read your result. Compare its type and shape with the task."
            )
            return Verdict(Outcome.WRONG, Vague(message), {"error": describe(error)})
        return Verdict(Outcome.RIGHT, self.moral)

    def _examine(self, answer: Any, rng: np.random.Generator) -> None:
        """Raise `Rejected` unless the answer is right."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class NumberTask(Task):
    right: float
    mistakes: dict[float, str]
    tolerance: float = 0.001  # three decimals, rounded or cut off

    def _examine(self, answer: Any, rng: np.random.Generator) -> None:
        number = answer.item() if isinstance(answer, np.ndarray) and answer.size == 1 else answer
        if not isinstance(number, Real | Decimal) or isinstance(number, bool):
            examples = "`0.25` or `1 / 4`" if abs(self.right) < 1000 else "`12000`"
            raise _wrong(f"Give one number, such as {examples}, with no quotes or commas.", answer)
        if self._is_near(float(number), self.right):
            return
        for slip, message in self.mistakes.items():
            if self._is_near(float(number), slip):
                raise _wrong(message, answer)
        if self._is_near(float(number) / 100, self.right):
            raise _wrong("That looks like a percentage. Give it as a number from 0 to 1.", answer)
        if math.isclose(number, self.right, abs_tol=10 * self.tolerance):
            raise _wrong(
                "That is near, but not the number. Check each step, "
                "and keep more decimals along the way.",
                answer,
            )
        raise _wrong(Vague("That is not the number. Work through it one step at a time."), answer)

    def _is_near(self, number: float, target: float) -> bool:
        return abs(number - target) < self.tolerance


@dataclass(frozen=True, kw_only=True)
class ChoiceTask(Task):
    right: str
    mistakes: dict[str, str]

    def _examine(self, answer: Any, rng: np.random.Generator) -> None:
        letter = answer.strip(" ().").lower() if isinstance(answer, str) else ""
        if letter != self.right:
            letters = ", ".join(f'`"{option}"`' for option in sorted([self.right, *self.mistakes]))
            raise _wrong(
                self.mistakes.get(letter, f"Give one letter in quotes: {letters}."), answer
            )


@dataclass(frozen=True, kw_only=True)
class CodeTask(Task):
    judge: Judge
    borrowed: str = ""  # a pattern for the names of library functions that would do the whole job
    faulty: str = ""  # in a task to mend, the source that the learner is given

    def _examine(self, answer: Any, rng: np.random.Generator) -> None:
        if not callable(answer):
            raise _wrong("Pass the function itself: its name, with no brackets after it.", answer)
        module, name = getattr(answer, "__module__", ""), getattr(answer, "__qualname__", "")
        if is_borrowed(module, name, self.borrowed):
            raise Rejected(handed_over(name))
        if self.faulty and _is_unchanged(answer, self.faulty):
            message = "This is still the faulty code. Mend it, run its cell, then run this one."
            raise Rejected(Verdict(Outcome.NOT_ATTEMPTED, message))
        self.judge(Trial(answer, self.borrowed), rng)


def _wrong(message: str, answer: Any) -> Rejected:
    return Rejected(Verdict(Outcome.WRONG, message, {"yours": describe(answer)}))


def _is_unchanged(answer: Any, source: str) -> bool:
    """Whether a function is the one in `source`, apart from its docstring, comments and layout."""
    module = compile(source, "<faulty>", "exec")
    (original,) = [constant for constant in module.co_consts if isinstance(constant, CodeType)]
    return hasattr(answer, "__code__") and _steps(answer.__code__) == _steps(original)


def _steps(code: CodeType) -> list[Any]:
    return [
        _steps(step.argval) if isinstance(step.argval, CodeType) else (step.opname, step.argval)
        for step in dis.get_instructions(code)
    ]
