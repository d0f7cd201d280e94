"""The rows of grades.csv."""

from collections import defaultdict
from typing import NamedTuple

from ensemble_lab._classroom.marking import Marks
from ensemble_lab._classroom.recognition import EXERCISES


class Row(NamedTuple):
    student: str
    student_id: str
    file: str
    exercise: str  # empty if even that is unknown
    status: str
    marks: Marks | None = None
    notes: tuple[str, ...] = ()

    @property
    def score(self) -> int | None:
        if self.marks is None:
            return None
        return round(sum(task["score"] for task in self.marks["tasks"].values()))

    @property
    def max_score(self) -> int | None:
        return sum(task.points for task in EXERCISES[self.exercise]) if self.exercise else None


def one_for_each_exercise(rows: list[Row]) -> list[Row]:
    """Of a student's several files for one exercise, the best counts, and the rest are noted."""
    exercises = {row.exercise for row in rows} - {""}
    assigned = exercises.pop() if len(exercises) == 1 else ""
    rivals: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in rows:
        exercise = row.exercise or assigned
        rivals[row.student, exercise].append(row._replace(exercise=exercise))
    return [_best(rivals[key]) for key in sorted(rivals)]


def _best(rows: list[Row]) -> Row:
    best, *rest = sorted(rows, key=lambda row: (row.score is None, -(row.score or 0), row.file))
    also = [
        f"also handed in {row.file!r} ({row.status if row.score is None else f'score {row.score}'})"
        for row in rest
    ]
    return best._replace(notes=(*best.notes, *also))
