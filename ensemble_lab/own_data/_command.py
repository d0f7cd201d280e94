"""What `ensemble-lab compare` does."""

import re
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ensemble_lab._files import write_whole
from ensemble_lab.own_data._compare import compare
from ensemble_lab.own_data._reading import read_table

_OUR_HEADER = b"model,kind,metric,score,spread,"
_ARGUMENT = re.compile(r"""\b(text)=\[(.*?)\](?=\.$)|\b(decimal)=("[.,]")""")


def compare_file(file: Path, out: Path | None, say: Callable[[str], None], **options: Any) -> None:
    if out is not None:
        _check_destination(out)
    reading = {name: options.pop(name) for name in ("sheet", "decimal", "text")}
    with warnings.catch_warnings(record=True, action="always") as notices:
        try:
            table = read_table(file, **reading)
        except ValueError as error:
            raise ValueError(_with_flags(str(error))) from None
    for notice in notices:
        say(f"Warning: {_with_flags(str(notice.message))}")
    result = compare(table, **options)
    say(str(result))
    if out is not None:
        saved = result.table.copy()
        saved.insert(1, "metric", result.metric)
        try:
            write_whole(out, saved.to_csv(float_format="%.6g", lineterminator="\n").encode())
        except OSError as error:
            raise ValueError(f"Cannot write {out} ({error.strerror}). Name another file.") from None
        say(f"\nSaved the table in {out}.")


def _check_destination(out: Path) -> None:
    """Only an earlier result may be replaced. Say so now, and not after minutes of work."""
    try:
        with out.open("rb") as existing:
            is_free = existing.read(len(_OUR_HEADER)) in (_OUR_HEADER, b"")
    except FileNotFoundError:
        return
    except OSError as error:
        raise ValueError(f"Cannot write {out} ({error.strerror}). Name another file.") from None
    if not is_free:
        raise ValueError(f"{out} exists, and is not an earlier result. Name another file.")


def _with_flags(message: str) -> str:
    """A cure that names an argument of `read_table`, as this command spells it."""
    return _ARGUMENT.sub(lambda found: "--" + " ".join(filter(None, found.groups())), message)
