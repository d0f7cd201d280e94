"""Grade a class of 200, race stock nbgrader on a part of it, then kill a run and resume it.

Usage: python benchmarks/grading.py [STUDENTS]
"""

import csv
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import psutil

ROOT = Path(__file__).resolve().parent.parent
NAME, N_RACED = "01_voting_theory.ipynb", 20


def make_class(folder: Path, n_students: int) -> list[int]:
    """Each student solves a random part of the tasks. Give the scores that they should get."""
    rng, scores = np.random.default_rng(0), []
    solved = {cell_id(cell): cell["source"] for cell in read("solutions")["cells"]}
    for student in range(n_students):
        notebook, score = read("exercises"), 0
        for answer, test in zip(notebook["cells"], notebook["cells"][1:], strict=False):
            if cell_id(answer).endswith("_answer"):
                if rng.random() < 0.7:
                    answer["source"] = [s for s in solved[cell_id(answer)] if "SOLUTION" not in s]
                    score += test["metadata"]["nbgrader"]["points"]
                answer["source"] = [f"# {student}\n", *answer["source"]]  # or marks would be shared
        (path := folder / f"s{student:03}" / "week1" / NAME).parent.mkdir(parents=True)
        path.write_text(json.dumps(notebook))
        scores.append(score)
    return scores


def read(part: str) -> Any:
    return json.loads((ROOT / part / NAME).read_bytes())


def cell_id(cell: Any) -> str:
    return cell["metadata"].get("nbgrader", {}).get("grade_id", "")


def grade(source: Path, out: Path, kill_at: int = 0) -> tuple[float, dict[int, float]]:
    """Seconds, and the grader's megabytes by the number of notebooks that were finished."""
    command = [sys.executable, "-m", "ensemble_lab", "grade", str(source), "--out", str(out)]
    memory: dict[int, float] = {}
    start = time.perf_counter()
    with psutil.Popen(
        [*command, "--jobs", "2", "--seed", "0"], stdout=subprocess.DEVNULL
    ) as grader:
        while grader.poll() is None:
            n_done = len(list(out.glob("marks/*.json")))
            memory.setdefault(n_done, grader.memory_info().rss / 1e6)
            if kill_at and n_done >= kill_at:
                grader.kill()
            time.sleep(0.2)
    return time.perf_counter() - start, memory


def stock_nbgrader(course: Path) -> float:
    (course / "source/week1").mkdir(parents=True)
    shutil.copy(ROOT / "solutions" / NAME, course / "source/week1")
    options: dict[str, Any] = {"cwd": course, "check": True, "capture_output": True}
    command = [sys.executable, "-m", "nbgrader"]
    subprocess.run(
        [*command, "generate_assignment", "week1", "--CourseDirectory.course_id=c"], **options
    )
    start = time.perf_counter()
    subprocess.run([*command, "autograde", "week1", "--CourseDirectory.course_id=c"], **options)
    return time.perf_counter() - start


def main(folder: Path, n_students: int) -> None:
    expected = make_class(folder / "class", n_students)
    seconds, memory = grade(folder / "class", folder / "whole")
    with (folder / "whole/grades.csv").open(newline="") as table:
        n_right = sum(
            r["score"] == str(s) for r, s in zip(csv.DictReader(table), expected, strict=True)
        )
    print(f"{n_students} graded in {seconds:.0f} s, of which {n_right} got the expected score")
    marks = [max(k for k in memory if k <= n_students * share) for share in (0.1, 0.5, 0.95)]
    print("Memory:", ", ".join(f"{memory[k]:.0f} MB after {k}" for k in marks), flush=True)

    grade(folder / "class", folder / "resumed", kill_at=n_students // 2)
    grade(folder / "class", folder / "resumed")
    is_same = all(
        (folder / "whole" / name).read_bytes() == (folder / "resumed" / name).read_bytes()
        for name in ("grades.csv", "tasks.csv")
    )
    print(
        f"Killed half-way and resumed: {'the same' if is_same else 'DIFFERENT'} grades", flush=True
    )

    make_class(folder / "course/submitted", N_RACED)
    theirs = stock_nbgrader(folder / "course")
    ours, _ = grade(folder / "course/submitted", folder / "part")
    print(f"On {N_RACED}: nbgrader {theirs:.0f} s, ours {ours:.0f} s, ratio {theirs / ours:.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 200)
