"""From whatever was handed in, work out which exercise it is and which code to run."""

import itertools
import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from ensemble_lab._classroom.submissions import Refused
from ensemble_lab._workspace import course_source
from ensemble_lab.tutor._lessons import BY_NOTEBOOK
from ensemble_lab.tutor._tasks import Task

EXERCISES = {
    PurePosixPath(path).stem: tasks for path, tasks in BY_NOTEBOOK.items() if "exercises/" in path
}
_MOST_CELLS = 1000
_LESSON_TITLE = re.compile(r"# \d\d · ")
_IMPORT = re.compile(r"^(?:import .+|from \S+ import [^(\n]+)$", re.MULTILINE)


class Cell(NamedTuple):
    number: int  # counted from the top of the notebook as it was handed in
    is_code: bool
    source: str
    grade_id: str


class Step(NamedTuple):
    """Some code to run or, if `task` is set, an answer to examine."""

    source: str = ""
    number: int = 0  # the learner's cell, if it is one
    task: str = ""


def cells_of(content: bytes) -> list[Cell]:
    """The cells, read leniently: ids, outputs and the kernel's name do not matter."""
    if not content.strip():
        raise Refused("empty file")
    try:
        notebook = json.loads(content)
        cells = [_cell(number, cell) for number, cell in enumerate(notebook["cells"], start=1)]
    except (ValueError, RecursionError):
        raise Refused("not valid JSON: it is cut short, or is not a notebook") from None
    except (KeyError, TypeError, AttributeError):
        raise Refused("not a Jupyter notebook") from None
    if sum(cell.is_code for cell in cells) > _MOST_CELLS:
        raise Refused(f"too large: the limit is {_MOST_CELLS:,} code cells")
    return cells


def exercise_of(cells: list[Cell]) -> str:
    """The exercise with the most signs: answers defined, tasks named, and its title."""
    text = "\n".join(f'{cell.source}\n"{cell.grade_id}"' for cell in cells)
    code = "\n".join(cell.source for cell in cells if cell.is_code)
    named = {name: sum(f'"{t.name}"' in text for t in tasks) for name, tasks in EXERCISES.items()}
    if _LESSON_TITLE.match(text) and not any(named.values()):
        raise Refused("this is a lesson, not an exercise")
    signs = {
        name: sum(_defines(code, task) for task in tasks)
        + named[name] / 2
        + (f"# Exercises {name[:2]}" in text)
        for name, tasks in EXERCISES.items()
    }
    best = max(signs, key=signs.__getitem__)
    if signs[best] <= 1:
        raise Refused("not recognised as one of the exercises")
    return best


def likely_exercise(start: bytes, file_name: str) -> str:
    """For a file that cannot be graded, the exercise that it was probably meant to be, if any."""
    for text in (start.decode(errors="ignore"), file_name):
        for name, tasks in EXERCISES.items():
            if name in text or any(task.name in text for task in tasks):
                return name
    return ""


def steps_for(cells: list[Cell], exercise: str) -> list[Step]:
    """Our set-up, then the learner's cells with each answer examined as soon as it is written.

    A later cell may spoil an answer by reusing a name, or may mend it. So every answer that has
    not passed is examined once more at the end.
    """
    tasks, (set_up, *_) = EXERCISES[exercise], _originals(exercise)
    own = list(_own_cells(cells, exercise))
    homes = {task.name: _answer_cell(own, task) for task in tasks}
    steps = [Step(set_up.source)]
    for cell in own:
        steps.append(Step(cell.source, cell.number))
        steps += [Step(task=name) for name, home in homes.items() if home is cell]
    return steps + [Step(task=task.name) for task in tasks]


def tasks_in(source: str, exercise: str) -> list[str]:
    return [task.name for task in EXERCISES[exercise] if _defines(source, task)]


def _cell(number: int, cell: Any) -> Cell:
    metadata = cell.get("metadata")
    marks = metadata.get("nbgrader") if isinstance(metadata, dict) else None
    grade_id = str(marks.get("grade_id")) if isinstance(marks, dict) else ""
    source = "".join(cell.get("source") or "").replace("\r\n", "\n")
    return Cell(
        number, cell.get("cell_type") == "code", source.encode(errors="replace").decode(), grade_id
    )


@cache
def _originals(exercise: str) -> list[Cell]:
    path = course_source() / "exercises" / f"{exercise}.ipynb"
    if not path.exists():
        raise Refused(f"this copy of the course does not hold exercise {exercise[:2]}")
    return [cell for cell in cells_of(path.read_bytes()) if cell.is_code]


def _own_cells(cells: list[Cell], exercise: str) -> Iterator[Cell]:
    """The code that the learner wrote. Of our untouched cells, only the imports are kept."""
    ours = {cell.source.strip() for cell in _originals(exercise)}
    for cell in cells:
        source = cell.source
        if source.strip() in ours:
            source = "\n".join(_IMPORT.findall(source))
        if cell.is_code and source.strip():
            yield from (cell._replace(source=part) for part in _by_task(source, exercise))


def _by_task(source: str, exercise: str) -> list[str]:
    """A cell that holds several answers, cut so that a fault in one leaves the others to run."""
    patterns = (rf"^(@.*\n)*(def {t.name[3:]}\b|{t.name[3:]} = )" for t in EXERCISES[exercise])
    starts = sorted(m.start() for p in patterns if (m := re.search(p, source, re.MULTILINE)))
    return [source[a:b] for a, b in itertools.pairwise([0, *starts[1:], len(source)])]


def _answer_cell(cells: list[Cell], task: Task) -> Cell | None:
    defining = [cell for cell in cells if _defines(cell.source, task)]
    marked = [cell for cell in defining if cell.grade_id == f"{task.name}_answer"]
    return (marked or defining)[0] if defining else None


def _defines(source: str, task: Task) -> bool:
    """By pattern and not by parsing, since the cell may hold a syntax error."""
    name = task.name[3:]
    return bool(re.search(rf"^[ \t]*def {name}\b|^{name}[ \t]*(:.*)?=(?!=)", source, re.MULTILINE))
