"""Run lessons and solutions, store their outputs, and generate the exercises again.

Usage: python scripts/refresh_notebooks.py [NN ...]
"""

import sys
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

from ensemble_lab._classroom.exercises import exercise_from

ROOT = Path(__file__).resolve().parent.parent


def refresh(path: Path) -> Any:
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(
        notebook,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        resources={"metadata": {"path": path.parent}},
    ).execute()
    notebook.metadata.pop("widgets", None)
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    nbformat.write(notebook, path)
    return notebook


def main(numbers: list[str]) -> None:
    paths = sorted([*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("solutions/*.ipynb")])
    if unknown := set(numbers) - {path.name[:2] for path in paths}:
        sys.exit(f"There is no lesson {min(unknown)}. Give two digits, such as 03.")
    for path in paths:
        if not numbers or path.name[:2] in numbers:
            print(path.relative_to(ROOT), flush=True)
            notebook = refresh(path)
            if path.parent.name == "solutions":
                nbformat.write(exercise_from(notebook), ROOT / "exercises" / path.name)


if __name__ == "__main__":
    main(sys.argv[1:])
