"""Build submissions, and run the grader on them as an instructor would."""

import csv
import json
import subprocess
import sys

from tests.notebook_code import ROOT

EXERCISE = "01_voting_theory"


def notebook(part="solutions", name=EXERCISE):
    """A worked notebook, as if a learner had written it: no solution markers and no outputs."""
    content = json.loads((ROOT / part / f"{name}.ipynb").read_bytes())
    for cell in content["cells"]:
        cell["source"] = "".join(line for line in cell["source"] if " SOLUTION" not in line)
        cell.update({"outputs": []} if "outputs" in cell else {})
    return content


def code(source):
    return {"cell_type": "code", "source": source, "metadata": {}, "outputs": []}


def grade_id(cell):
    return cell["metadata"].get("nbgrader", {}).get("grade_id", "")


def cell_of(content, name):
    return next(cell for cell in content["cells"] if grade_id(cell) == name)


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())


def command(source, out, *flags):
    return [
        sys.executable,
        "-m",
        "ensemble_lab",
        "grade",
        *map(str, [source, "--out", out, *flags]),
    ]


def grade(source, out, *flags, **options):
    run = subprocess.run(command(source, out, *flags), capture_output=True, text=True, **options)
    assert run.returncode == 0, run.stderr
    return run


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table))
