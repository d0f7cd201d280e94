"""Column names as a person types them."""

from collections.abc import Hashable, Iterable
from difflib import get_close_matches
from typing import Any

import pandas as pd


def check_column_name(name: Any, columns: pd.Index) -> Any:
    if isinstance(name, Hashable) and name in columns:
        return name
    if not isinstance(name, str | int):
        raise ValueError(f"A {type(name).__name__} is no column name. Pass the name, in quotes.")
    by_spelling = {str(column).casefold(): column for column in columns}
    near = get_close_matches(str(name).casefold(), by_spelling, n=3, cutoff=0)
    listed = ", ".join(repr(by_spelling[spelling]) for spelling in near)
    raise ValueError(f"There is no column {name!r}. The nearest names are {listed}.")


def check_column_names(names: Any, columns: pd.Index) -> list[Any]:
    is_several = isinstance(names, Iterable) and not isinstance(names, str)
    return [check_column_name(name, columns) for name in (names if is_several else [names])]
