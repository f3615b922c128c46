"""The archive that goes out with a lesson: the kit, its data, and the visible cases."""

import io
import zipfile

from linlab_grader.checks import VISIBLE_SEED, Exercise, record_all
from linlab_grader.files import Files, read_files
from linlab_grader.locations import package_folder
from linlab_kit.marking.plain import dumps
from linlab_kit.visible import entry_name


def kit_archive(lesson: str, exercises: list[Exercise]) -> bytes:
    kit = read_files(package_folder("linlab_kit"), ["__pycache__"])
    files = {f"linlab_kit/{name}": content for name, content in kit.items()}
    return zipped(files | {entry_name(lesson): dumps(record_all(exercises, VISIBLE_SEED))})


def zipped(files: Files) -> bytes:
    """The same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
