"""Find who handed in what. Nothing is unpacked or changed, and a file is read only when needed."""

import io
import os
import re
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import IO

MOST_NOTEBOOK_BYTES = 100 * 2**20
MOST_ZIP_BYTES = 200 * 2**20  # a student's own zip, packed or unpacked
# What zipfile raises on a damaged archive. A name that is not UTF-8 gives the ValueError.
UNREADABLE = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)

_CANVAS = re.compile(r"(?P<name>.+?)_(?:(?i:late)_)?(?P<id>\d+)_(?P<upload>\d+)_.+")
_MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_.*")
_COURSE_FOLDERS = {"notebooks", "exercises", "solutions"}


class Refused(Exception):
    """Why a file cannot be graded. The text becomes its status."""


@dataclass(frozen=True)
class File:
    path: PurePosixPath  # within the submissions
    opener: Callable[[], IO[bytes]] | str  # or, if it must not be opened, why not

    def read(self, limit: int, *, only_start: bool = False) -> bytes:
        if isinstance(self.opener, str):
            raise Refused(self.opener)
        try:
            with self.opener() as stream:
                content = stream.read(limit + 1)
        except UNREADABLE:
            raise Refused("cannot be read: it is damaged, locked or encrypted") from None
        if len(content) > limit and not only_start:
            raise Refused(f"too large: the limit is {limit // 2**20} MB")
        return content


@dataclass(frozen=True)
class Student:
    name: str
    id: str  # the learning platform's, if the file names hold one
    files: list[File]

    def notebooks(self) -> Iterator[File]:
        """The files that may be notebooks, including those inside the student's own zips."""
        files = [inner for file in self.files for inner in _unzipped(file)]
        copies = {f.path.parent.parent for f in files if f.path.parent.name == "exercises"}
        for file in files:
            # A whole copy of the course holds our lessons and solutions too.
            folder = file.path.parent
            is_ours = folder.name in ("notebooks", "solutions") and folder.parent in copies
            if not is_ours and _may_be_notebook(file):
                yield file


def students_in(source: Path) -> list[Student]:
    files, folders = _in_folder(source) if source.is_dir() else _in_archive(source)
    depth = int(_has_wrapper(files, source))
    found: dict[tuple[str, str], list[File]] = defaultdict(list)
    lookalikes = _canvas_lookalikes([file.path.name for file in files])
    for folder in folders:
        if len(folder.parts) == depth + 1:
            found[_owner(folder.name)] = []
    for file in files:
        own, *rest = _safe_parts(file.path)[depth:] or (str(file.path),)
        is_loose = not rest and (not _platform_name(own) or own in lookalikes)
        if is_loose and not (own.lower().endswith(".zip") or _may_be_notebook(file)):
            continue  # a grade sheet, say, and not a student
        found[(PurePosixPath(own).stem, "") if is_loose else _owner(own)].append(file)
    names = [name for name, _ in found]
    return [
        Student(f"{name} ({id_})" if names.count(name) > 1 and id_ else name, id_, own_files)
        for (name, id_), own_files in sorted(found.items())
    ]


def _platform_name(name: str) -> re.Match[str] | None:
    return _MOODLE.fullmatch(name) or _CANVAS.fullmatch(name)


def _canvas_lookalikes(names: list[str]) -> set[str]:
    """Canvas numbers each upload afresh. So ml_2026_03_ann and ml_2026_03_bo are two students."""
    uploads = {n: m.group("id", "upload") for n in names if (m := _CANVAS.fullmatch(n))}
    times = Counter(uploads.values())
    return {
        name for name, upload in uploads.items() if times[upload] > 1 and not _MOODLE.match(name)
    }


def _owner(name: str) -> tuple[str, str]:
    found = _platform_name(name)
    return (found["name"], found["id"]) if found else (name, "")


def _safe_parts(path: PurePosixPath) -> tuple[str, ...]:
    return tuple(part for part in path.parts if part not in ("/", ".."))


def _has_wrapper(files: list[File], source: Path) -> bool:
    """Whether everything lies in one folder that is not a student's, as when a folder is zipped."""
    paths = [file.path.parts for file in files if not isinstance(file.opener, str)]
    if len({parts[0] for parts in paths}) != 1 or any(len(parts) == 1 for parts in paths):
        return False
    inner_folders = {parts[1] for parts in paths if len(parts) > 2} - _COURSE_FOLDERS
    is_named_so = paths[0][0].lower() in (source.stem.lower(), "submissions", "submitted")
    is_class = len(inner_folders) > 1 or any(_platform_name(parts[1]) for parts in paths)
    return not _platform_name(paths[0][0]) and (is_named_so or is_class)


def _is_clutter(path: PurePosixPath) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in _safe_parts(path))


def _in_folder(root: Path) -> tuple[list[File], list[PurePosixPath]]:
    files, folders = [], []
    for place, inner, names in os.walk(root):
        inner[:] = [name for name in inner if not _is_clutter(PurePosixPath(name))]
        for path in (Path(place, name) for name in sorted([*inner, *names])):
            relative = PurePosixPath(_printable(path.relative_to(root).as_posix()))
            if _is_clutter(relative):
                continue
            if path.is_symlink() or not (path.is_dir() or path.is_file()):
                files.append(File(relative, "refused: it is a link, or not an ordinary file"))
            elif path.is_file():
                files.append(File(relative, lambda path=path: path.open("rb")))  # type: ignore[misc]
            else:
                folders.append(relative)
    return files, folders


def _in_archive(source: Path | IO[bytes]) -> tuple[list[File], list[PurePosixPath]]:
    archive = zipfile.ZipFile(source)
    files, folders = [], []
    for entry in archive.infolist():
        name = entry.filename.replace("\\", "/")  # as some tools on Windows write them
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts or re.match(r"\w:/", str(path)):
            files.append(File(path, "refused: this zip entry points outside its folder"))
        elif _is_clutter(path):
            continue
        elif name.endswith("/"):
            folders.append(path)
        else:
            files.append(File(path, lambda entry=entry: archive.open(entry)))  # type: ignore[misc]
    return files, folders


def _unzipped(file: File) -> list[File]:
    if file.path.suffix.lower() != ".zip":
        return [file]
    try:
        packed = io.BytesIO(file.read(MOST_ZIP_BYTES))
        if sum(entry.file_size for entry in zipfile.ZipFile(packed).infolist()) > MOST_ZIP_BYTES:
            raise Refused(f"too large: unpacked, the limit is {MOST_ZIP_BYTES // 2**20} MB")
        inner, _ = _in_archive(packed)
    except Refused as refusal:
        return [File(file.path, str(refusal))]
    except UNREADABLE:
        return [File(file.path, "cannot be read: it is a damaged zip")]
    return [replace(each, path=PurePosixPath(f"{file.path}/{each.path}")) for each in inner]


def _may_be_notebook(file: File) -> bool:
    if isinstance(file.opener, str) or ".ipynb" in file.path.name.lower():
        return True
    try:
        start = file.read(4000, only_start=True).replace(b"\0", b"")
    except Refused:
        return True
    return b"{" in start[:20] and re.search(rb'"(cells|nbformat)"', start) is not None


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()
