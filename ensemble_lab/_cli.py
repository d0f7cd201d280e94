"""The `ensemble-lab` command."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

import click

from ensemble_lab import __version__
from ensemble_lab._progress import passed_tasks
from ensemble_lab._workspace import (
    FIRST_LESSON,
    CopyReport,
    WorkspaceError,
    copy_course,
    course_source,
    enclosing_workspace,
)
from ensemble_lab.tutor._report import progress_report

_DEFAULT_FOLDER = Path("my-course")
_folder_argument = click.argument(
    "folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False, path_type=Path)
)


@click.group()
@click.version_option(__version__)
def main() -> None:
    """Ensemble Lab: a Jupyter course on ensemble learning."""


@main.command()
@_folder_argument
@click.option("--no-launch", is_flag=True, help="Only copy; do not open JupyterLab.")
def start(folder: Path | None, no_launch: bool) -> None:
    """Copy the course into DIR and open it in JupyterLab.

    DIR is my-course, or the copy that you are in. Files that you have edited are never replaced.
    """
    folder = folder or _usual_folder()
    try:
        report = copy_course(folder, course_source())
    except WorkspaceError as error:
        raise click.ClickException(str(error)) from None
    click.echo(_describe(report, folder))
    if not no_launch:
        _launch(folder)


@main.command()
@_folder_argument
def progress(folder: Path | None) -> None:
    """Show which tasks you have passed, and what comes next.

    DIR is my-course, or the copy that you are in.
    """
    folder = folder or _usual_folder()
    workspace = enclosing_workspace(folder.resolve()) if folder.is_dir() else None
    if workspace is None:
        raise click.ClickException(
            f"There is no course in {folder}. Name your folder, "
            "or make one with `ensemble-lab start`."
        )
    try:
        click.echo(progress_report(passed_tasks(workspace)))
    except WorkspaceError as error:
        raise click.ClickException(str(error)) from None


@main.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--target", required=True, metavar="COL", help="The column to predict.")
@click.option(
    "--csv",
    "out",
    metavar="OUT",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Save the table of results here.",
)
@click.option("--task", type=click.Choice(["classification", "regression"]), help="Else guessed.")
@click.option("--metric", type=click.Choice(["error", "brier", "rmse"]), help="Else chosen.")
@click.option("--drop", multiple=True, metavar="COL", help="Do not use this column. Repeatable.")
@click.option("--text", multiple=True, metavar="COL", help="Keep this column as text. Repeatable.")
@click.option("--sheet", help="The sheet of a workbook. Else the largest.")
@click.option(
    "--decimal", type=click.Choice([".", ","]), help="The decimal mark, if it is unclear."
)
def compare(file: Path, out: Path | None, **options: Any) -> None:
    """Compare single models and ensembles on FILE, a CSV, TSV or xlsx table."""
    from ensemble_lab.own_data._command import compare_file

    try:
        compare_file(file, out, click.echo, **options)
    except ValueError as error:
        raise click.ClickException(str(error)) from None


def _usual_folder() -> Path:
    return enclosing_workspace(Path.cwd()) or _DEFAULT_FOLDER


def _describe(report: CopyReport, folder: Path) -> str:
    lines = [f"Your course is in {folder}."]
    if report.added:
        lines.append(f"Added {len(report.added)} notebook{'s' * (len(report.added) > 1)}.")
    if report.updated:
        lines += ["Updated, since you had not changed them:", *(f"  {n}" for n in report.updated)]
    if report.kept:
        lines += ["Kept as you left them:", *(f"  {name}" for name in report.kept)]
        lines.append("For a fresh copy of one, rename yours and run this again.")
    return "\n".join(lines)


def _launch(folder: Path) -> None:
    click.echo("Opening JupyterLab. To stop it, press Ctrl+C here twice.")
    command = [sys.executable, "-m", "jupyterlab", f"--LabApp.default_url=/lab/tree/{FIRST_LESSON}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in most containers
        command.append("--allow-root")
    # The environment may never have been activated, and terminals in JupyterLab need it too.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    ours = {"PATH": path, "JUPYTER_PREFER_ENV_PATH": "1"}  # our kernel, not another "python3"
    with subprocess.Popen(command, cwd=folder, env=os.environ | ours) as server:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # JupyterLab hears Ctrl+C itself, and asks
        signal.signal(signal.SIGTERM, lambda *_: server.terminate())
    sys.exit(server.returncode)
