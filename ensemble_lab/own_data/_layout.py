"""Find the table among a file's rows: below any title, and above any total or footnote."""

import itertools
import re
import statistics
import unicodedata
import warnings
from collections import Counter, deque
from collections.abc import Iterator

import pandas as pd
from pandas.api.types import union_categoricals

from ensemble_lab.own_data import _limits as limits
from ensemble_lab.own_data._files import Row

_NEAR_THE_TOP = 100
_NEAR_THE_END = 5
_CELLS_AT_ONCE = 500_000
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?|average:?|mean:?", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*")


def cells_of(rows: Iterator[Row]) -> pd.DataFrame:
    """The table as categorical columns of text, with line numbers for an index."""
    top = list(itertools.islice(rows, _NEAR_THE_TOP))
    place = _header_place(top)
    header = top[place]
    if len(header.cells) > limits.MOST_COLUMNS:
        raise ValueError(
            f"The table has {len(header.cells):,} columns, and the limit is "
            f"{limits.MOST_COLUMNS:,}. Keep the ones that matter most."
        )
    body = _even(_without_footer(itertools.chain(top[place + 1 :], rows), header), header)
    return _named(_gather(body, len(header.cells)), header)


def _n_filled(row: Row) -> int:
    return len(row.cells) - row.cells.count("")


def _header_place(top: list[Row]) -> int:
    """The first row that is about as wide as the table, unless the next is a better header."""
    if not top:
        raise ValueError("The file is empty. Pass one with a header and some rows.")
    width = statistics.median_high(map(_n_filled, top))
    if width < 2 and max(map(_n_filled, top)) < 2:
        raise ValueError(
            "Found only one column. Separate the columns by commas, semicolons or tabs."
        )
    place = next(k for k, row in enumerate(top) if _may_be_header(row, width))
    rows_have_numbers = statistics.mean(map(_has_numbers, top[-(len(top) // 2 or 1) :])) > 0.9
    for later, row in enumerate(top[place + 1 : place + 20], start=place + 1):
        if not _has_numbers(row) and _is_better_header(row, top[place], rows_have_numbers):
            place = later
        elif _n_filled(row) >= width:
            break
    header, *body = top[place:]
    if body and body[0].line > header.line + 1 and not rows_have_numbers:
        message = f"Took line {header.line} for the header. If it is a title, delete it."
        warnings.warn(message, stacklevel=2)
    return place


def _has_numbers(row: Row) -> bool:
    return any(_NUMBER.fullmatch(cell) for cell in row.cells)


def _may_be_header(row: Row, width: int) -> bool:
    return _n_filled(row) > max(width / 2, 1) or (
        len(row.cells) == width and all(row.cells[1:]) and width > 1
    )


def _is_better_header(row: Row, earlier: Row, rows_have_numbers: bool) -> bool:
    if _n_filled(row) > _n_filled(earlier):
        lacks_only_index = len(earlier.cells) == len(row.cells) and all(earlier.cells[1:])
        return rows_have_numbers or not lacks_only_index
    # A title can be as wide as a narrow table, but it is set apart or marked.
    is_apart = row.line > earlier.line + 1 and rows_have_numbers
    is_marked = earlier.cells[0].startswith("# ") or earlier.cells[0].endswith(":")
    return _n_filled(row) == _n_filled(earlier) and (is_apart or is_marked)


def _without_footer(rows: Iterator[Row], header: Row) -> Iterator[Row]:
    last: deque[Row] = deque()
    for row in rows:
        last.append(row)
        if len(last) > _NEAR_THE_END:
            yield last.popleft()
    while last and _is_footer(last[-1], list(last)[:-1], header):
        line, cells = last.pop()
        text = next(filter(None, cells))[:40]
        message = f"Left out line {line}, which looks like a total or a note: {text!r}."
        warnings.warn(message, stacklevel=2)
    yield from last


def _is_footer(row: Row, above: list[Row], header: Row) -> bool:
    first = next(filter(None, row.cells))
    if _TOTAL.fullmatch(first):  # unless it is an ordinary value, in a row with nothing missing
        is_in_use = any(first in other.cells for other in above)
        has_total = any("total" in next(filter(None, r.cells)).lower() for r in [*above, row])
        return not is_in_use and (_n_filled(row) < _n_filled(header) or has_total)
    is_alone = _n_filled(row) == 1 and (len(row.cells) == 1 or _n_filled(header) > 2)
    return is_alone and not _NUMBER.fullmatch(first)


def _even(rows: Iterator[Row], header: Row) -> Iterator[Row]:
    """Rows as wide as the header. A cell too many or too few would shift the rest unseen."""
    width = len(header.cells)
    needed = max(place for place, name in enumerate(header.cells, start=1) if name)
    for line, cells in rows:
        if len(cells) != width:
            if len(cells) < needed or any(cells[width:]):
                raise ValueError(
                    f"Line {line} has {len(cells)} cells, but the header on line {header.line} has "
                    f"{needed}. Give each row a cell for each column, and put quotation marks "
                    "around any cell that holds the separator, such as a decimal comma."
                )
            cells = (cells + [""] * width)[:width]
        if cells != header.cells:  # files that were joined repeat their header
            yield Row(line, cells)


def _gather(rows: Iterator[Row], width: int) -> pd.DataFrame:
    """Categories keep each distinct text once, where plain rows would take gigabytes."""
    lines: list[int] = []
    parts = []
    while batch := list(itertools.islice(rows, _CELLS_AT_ONCE // width)):
        lines += [row.line for row in batch]
        if len(lines) > limits.MOST_ROWS:
            raise limits.too_many_rows()
        block = pd.DataFrame([row.cells for row in batch], dtype=object)
        parts.append([pd.Categorical.from_codes(*block[k].factorize()) for k in range(width)])
    if not lines:
        raise ValueError("The file has a header but no rows. Pass one with data under the header.")
    columns = [union_categoricals(pieces) for pieces in zip(*parts, strict=True)]
    return pd.DataFrame(dict(enumerate(columns)), index=lines)


def _named(cells: pd.DataFrame, header: Row) -> pd.DataFrame:
    names = {
        place: unicodedata.normalize("NFC", name) or f"column {place + 1}"
        for place, name in enumerate(header.cells)
        if name or (cells[place] != "").any()
    }
    if repeated := [name for name, count in Counter(names.values()).items() if count > 1]:
        raise ValueError(
            f"The header on line {header.line} names {repeated[0]!r} more than once. "
            "Start the table with a row that gives each column its own name."
        )
    if _looks_like_data(cells, header):
        raise ValueError(
            f"Line {header.line} looks like data, not like a header. "
            "Add a row of column names above it."
        )
    return cells[list(names)].rename(columns=names)


def _looks_like_data(cells: pd.DataFrame, header: Row) -> bool:
    numbers = [name for name in header.cells if _NUMBER.fullmatch(name)]
    values = pd.to_numeric(pd.Series(numbers, dtype=object), errors="coerce")
    if len(numbers) > 1 and values.diff().iloc[1:].gt(0).all() and values.diff().nunique() == 1:
        return False  # columns may be numbered, or named after years
    is_datalike = [
        name in numbers or name in cells[place].cat.categories
        for place, name in enumerate(header.cells)
        if name
    ]
    return sum(is_datalike) > len(is_datalike) / 2
