"""A zip that holds a notebook is read as the folder that it would unpack to."""

import io
import zipfile
import zlib
from pathlib import PurePosixPath

from linlab_grader.errors import Unreadable
from linlab_grader.files import Files, is_ignored, overlay


def with_zips_opened(files: Files, ignore: list[str], most_bytes: int, most_files: int) -> Files:
    for name in [name for name in files if name.lower().endswith(".zip")]:
        try:
            inside = _unpack(files[name], ignore, most_bytes, most_files)
        except Unreadable as cause:
            raise Unreadable(f"{name} {cause}") from cause
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, OSError):
            continue  # it stays a file, and is named if no notebook turns up
        most_bytes, most_files = (
            most_bytes - sum(map(len, inside.values())),
            most_files - len(inside),
        )
        files = overlay(files, {f"{name}/{path}": content for path, content in inside.items()})
    return files


def _unpack(content: bytes, ignore: list[str], most_bytes: int, most_files: int) -> Files:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        paths = {
            entry: PurePosixPath(entry.filename.replace("\\", "/")) for entry in archive.infolist()
        }
        entries = {
            str(path): entry
            for entry, path in paths.items()
            if _is_plain(path, ignore) and not entry.filename.endswith(("/", "\\"))
        }
        if not any(name.endswith(".ipynb") for name in entries):
            return {}
        if len(entries) > most_files or sum(e.file_size for e in entries.values()) > most_bytes:
            raise Unreadable("unpacks to more than a submission may hold")
        folders = {str(parent) for name in entries for parent in PurePosixPath(name).parents}
        # A read stops at the size that the entry declares.
        return {
            n: archive.open(e).read(e.file_size) for n, e in entries.items() if n not in folders
        }


def _is_plain(path: PurePosixPath, ignore: list[str]) -> bool:
    odd = (
        part == ".." or len(part.encode()) > 200 or is_ignored(part, ignore) for part in path.parts
    )
    return 0 < len(path.parts) <= 10 and not path.is_absolute() and not any(odd)
