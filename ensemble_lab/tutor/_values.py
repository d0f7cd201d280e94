"""Compare and describe values that came from a learner, and so might be anything."""

import inspect
import textwrap
from typing import Any

import numpy as np

_LONGEST = 600  # characters in a description


def same(actual: Any, expected: Any) -> bool:
    """Equal in shape and, up to rounding, in value. A list is as good as an array."""
    if isinstance(expected, dict):
        is_alike = isinstance(actual, dict) and actual.keys() == expected.keys()
        return is_alike and all(same(actual[key], expected[key]) for key in expected)
    if shape_of(expected) is None:  # ragged
        is_alike = isinstance(actual, list | tuple) and len(actual) == len(expected)
        return is_alike and all(map(same, actual, expected))
    if shape_of(actual) != shape_of(expected):
        return False
    got, wanted = np.array(np.asarray(actual).tolist()), np.array(np.asarray(expected).tolist())
    if got.dtype.kind in "biuf" and wanted.dtype.kind in "biuf":
        return bool(np.allclose(got, wanted, rtol=1e-7, atol=1e-10, equal_nan=True))
    # Anything else has to be text, or an object that calls itself equal to all would pass.
    return got.dtype.kind == wanted.dtype.kind == "U" and bool((got == wanted).all())


def shape_of(value: Any) -> tuple[int, ...] | None:
    try:
        return np.shape(value)
    except (ValueError, TypeError):
        return None


def describe(value: Any) -> str:
    """A short text for a value, the same on every machine."""
    if isinstance(value, np.random.Generator):
        return "a random generator"
    if isinstance(value, tuple) and value and all(map(callable, value)):
        return f"{len(value)} functions"
    if callable(value) and type(value).__module__.startswith(("builtins", "ensemble_lab")):
        return textwrap.shorten((inspect.getdoc(value) or "A function.").split("\n")[0], 90)
    with np.printoptions(precision=4, suppress=True, threshold=60, legacy="1.25"):
        if isinstance(value, np.ndarray):
            text = np.array2string(value, separator=", ")
        else:
            text = f"{value:.6g}" if isinstance(value, float) and value % 1 else repr(value)
    return clip(text)


def describe_call(arguments: dict[str, Any]) -> str:
    lines = []
    for name, value in arguments.items():
        lead = (
            f"{name}: "
            if callable(value) or isinstance(value, np.random.Generator)
            else f"{name} = "
        )
        lines.append(lead + describe(value).replace("\n", "\n" + " " * len(lead)))
    return "\n".join(lines)


def clip(text: str) -> str:
    return text if len(text) <= _LONGEST else text[:_LONGEST] + " ..."
