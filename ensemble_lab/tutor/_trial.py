"""Call a learner's function, and catch the slips that are possible in any task."""

import copy
import inspect
import traceback
from collections.abc import Callable
from typing import Any

import numpy as np

from ensemble_lab.tutor import _watch
from ensemble_lab.tutor._values import clip, describe, describe_call, same
from ensemble_lab.tutor._verdict import Outcome, Rejected, Verdict

_TIPS = {
    "NameError": "Is the name spelt rightly, and have you run the cell that defines or imports it?",
    "too many indices": "A tuple indexes several axes at once. To pick several rows, use a list.",
    "inhomogeneous shape": "You stack arrays whose shapes differ.",
    "truth value of an array": (
        "`if`, `and`, `or` and `max` want one value, and got an array. "
        "For arrays, use `np.where`, `&`, `|` and `np.maximum`."
    ),
    "ufunc 'bitwise_": "`&` and `|` bind tightly, so put brackets round each comparison.",
    "Cannot cast ufunc": "An array of whole numbers cannot hold fractions. Make it `float`.",
    "converted to Python scalars": "That takes one number. For an array, use NumPy's version.",
    "could not be broadcast": "Two arrays' shapes do not fit. Print each one's `.shape`.",
    "mismatch in its core dimension": "In `a @ b`, `a` needs as many columns as `b` has rows.",
    "invalid index to scalar": "You index something that is already a single number.",
    "'NoneType' object": "Something is None. Methods such as `sort` and `shuffle` return None.",
    "'function' object": "You use a function as if it were its result. Call it, with brackets.",
    "of an empty sequence": "There is nothing to choose from. Deal with the empty case first.",
    "interpreted as an integer": "A whole number is needed. `/` gives a float, and `//` does not.",
    "no attribute 'randint'": "A generator calls that `rng.integers`.",
    "low >= high": "The second argument of `rng.integers` is the top. For how many, use `size=`.",
    "SystemExit": "Hand the result back with `return`, not `exit`.",
    "RecursionError": "The function keeps calling itself and never reaches an end.",
}


class Trial:
    """The learner's function, as a judge calls it. Any slip ends the check with `Rejected`."""

    def __init__(self, answer: Callable[..., Any], borrowed: str) -> None:
        self.answer, self.borrowed = answer, borrowed
        self.given: dict[str, Any] = {}
        self.printed = ""
        self._has_returned = False

    def __call__(self, **arguments: Any) -> Any:
        self.given = arguments
        self._check_signature(list(arguments))
        # Data is copied. Generators and helpers are not, so that the judge can watch them.
        data = {
            k: copy.deepcopy(v)
            for k, v in arguments.items()
            if isinstance(v, np.ndarray | list | dict)
        }
        result = self._run(list((arguments | data).values()))
        if result is None:
            raise self.wrong(self._why_none())
        self._has_returned = True
        for name, after in data.items():
            if not same(after, arguments[name]):
                message = (
                    f"Your function changes `{name}`, which its caller still needs. Work on a copy."
                )
                raise self.wrong(message, afterwards=describe(after))
        return result

    def wrong(self, message: str, **evidence: str) -> Rejected:
        """A rejection that shows the latest call's input."""
        return self._rejection(Outcome.WRONG, message, evidence)

    def _why_none(self) -> str:
        if self._has_returned:
            return "Your function returned None on this input. Can it end with no result?"
        printing = " It prints, but printing does not hand a result back." if self.printed else ""
        return f"Your function returned None.{printing} Is a `return` missing?"

    def _run(self, values: list[Any]) -> Any:
        watch = _watch.Watch(self.answer, self.borrowed)
        try:
            with watch.running():
                result = self.answer(*values)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self.printed = watch.printed
            raise self._explain(error) from None
        self.printed = watch.printed
        if watch.borrowed_name:
            raise Rejected(handed_over(watch.borrowed_name))
        if result is Ellipsis:
            raise Rejected(NOT_WRITTEN)
        return result

    def _explain(self, error: BaseException) -> Rejected:
        if isinstance(error, NotImplementedError) and not error.args:
            return Rejected(NOT_WRITTEN)
        if isinstance(error, _watch.OutOfTime):
            message = (
                f"Your function was still running after {_watch.SECONDS_PER_CALL} seconds. "
                "Does its loop end?"
            )
            return self._rejection(Outcome.CRASHED, message, {})
        evidence = {"error": clip(f"{type(error).__name__}: {error}"), **self._failing_line(error)}
        message = f"Your function stopped with an error. {self._tip(error)}".strip()
        return self._rejection(Outcome.CRASHED, message, evidence)

    def _tip(self, error: BaseException) -> str:
        running = {frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)}
        for name, helper in self.given.items():
            if getattr(helper, "__code__", None) in running:
                call = f"{name}({', '.join(inspect.signature(helper).parameters)})"
                return f"It arose inside `{call}`, so check each thing that you pass to it."
        problem = f"{type(error).__name__}: {error}"
        return next((tip for sign, tip in _TIPS.items() if sign in problem), "")

    def _failing_line(self, error: BaseException) -> dict[str, str]:
        file = getattr(getattr(self.answer, "__code__", None), "co_filename", None)
        lines = [
            f.line
            for f in traceback.extract_tb(error.__traceback__)
            if f.filename == file and f.line
        ]
        return {"line": clip(lines[-1])} if lines else {}

    def _check_signature(self, names: list[str]) -> None:
        try:
            signature = inspect.signature(self.answer)
        except ValueError:  # some built-ins do not tell
            return
        wanted, taken = f"`({', '.join(names)})`", list(signature.parameters)[: len(names)]
        try:
            signature.bind(*names)
        except TypeError:
            raise Rejected(Verdict(Outcome.WRONG, f"Your function must take {wanted}.")) from None
        if taken != names and set(taken) == set(names):
            message = f"Your arguments are in another order. The task passes {wanted}."
            raise Rejected(Verdict(Outcome.WRONG, message))

    def _rejection(self, outcome: Outcome, message: str, evidence: dict[str, str]) -> Rejected:
        printed = (
            {"printed": clip("\n".join(self.printed.splitlines()[:12]))} if self.printed else {}
        )
        return Rejected(
            Verdict(outcome, message, {"input": describe_call(self.given), **evidence, **printed})
        )


NOT_WRITTEN = Verdict(
    Outcome.NOT_ATTEMPTED,
    "Write your code in place of `raise NotImplementedError`, run that cell, then run this one.",
)


def handed_over(name: str) -> Verdict:
    message = (
        f"This hands the work over to the library's `{name}`. The task is to write it yourself."
    )
    return Verdict(Outcome.WRONG, message)
