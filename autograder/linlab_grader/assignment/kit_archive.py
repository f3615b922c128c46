"""The archive that goes out with a lesson: the kit, its data, and the visible cases."""

import io
import zipfile
from importlib.metadata import distribution
from pathlib import Path

from linlab_grader.base.files import Files, read_files
from linlab_grader.base.locations import package_folder
from linlab_kit.marking.placement import Placed
from linlab_kit.marking.plain import dumps
from linlab_kit.marking.sheet import Sheet
from linlab_kit.visible import entry_name


def pack_kit(lesson: str, sheets: list[Sheet]) -> bytes:
    kit = read_files(package_folder("linlab_kit"), ["__pycache__"])
    files = {f"linlab_kit/{name}": content for name, content in kit.items()}
    cases = (case for sheet in sheets for group in sheet.groups for case in group.cases)
    if any(isinstance(arg, Placed) for case in cases for arg in case.args):
        files |= _with_licence("array_api_compat") | _with_licence("array_api_strict")
    return zipped(files | {entry_name(lesson): dumps(sheets)})


def _with_licence(package: str) -> Files:
    """A package of plain Python, for a lesson that puts arrays on a device."""
    files = read_files(package_folder(package), ["__pycache__", "tests"])
    packed = [file for file in distribution(package).files or [] if file.name == "LICENSE"]
    spare = Path(__file__).with_name("licences") / f"{package}.txt"  # some wheels lack it
    files["LICENSE"] = packed[0].read_binary() if packed else spare.read_bytes()
    return {f"{package}/{name}": content for name, content in files.items()}


def zipped(files: Files) -> bytes:
    """The same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
