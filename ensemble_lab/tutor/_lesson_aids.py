"""What a lesson needs besides the library: a prepared kernel, and a view of the source."""

import inspect
import textwrap
from typing import Any

from ensemble_lab.trees import DecisionTreeClassifier
from ensemble_lab.tutor._display import publish


def set_up() -> None:
    """Apply the plot style and compile the tree engine, so that no slider has to wait for it."""
    from ensemble_lab.plots import use_style  # matplotlib is slow to load, and checks do without it

    use_style()
    DecisionTreeClassifier().fit([[0], [1]], [0, 1]).predict([[0]])
    print("Ensemble Lab is ready.")


def show_source(obj: Any) -> None:
    """Show the code of a function or class, as it really runs."""
    obj = getattr(obj, "py_func", obj)  # the Python behind a compiled function
    try:
        source = textwrap.dedent(inspect.getsource(obj)).rstrip()
    except (TypeError, OSError):
        raise TypeError(
            f"Found no Python source for this {type(obj).__name__}. "
            "Pass a function or a class itself, without calling it."
        ) from None
    fence = "```"
    while fence in source:
        fence += "`"
    publish({"text/markdown": f"{fence}python\n{source}\n{fence}", "text/plain": source})
