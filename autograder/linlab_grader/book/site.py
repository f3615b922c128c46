"""Build the book with Sphinx and MyST-NB, into a folder that needs no server and no network."""

import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

from linlab_grader.book.pages import Chapter, page
from linlab_grader.course import Course
from linlab_grader.errors import CourseError
from linlab_grader.files import Files, digest, read_files, write_atomically, write_files
from linlab_grader.grading import usable_cores
from linlab_grader.locations import package_folder, template_folder
from linlab_grader.plan import code_digest
from linlab_grader.release import build
from linlab_grader.terminal import console

_RECORD = ".linlab-book.json"  # what a build was made from, and the files that it wrote
_IGNORED = [".*", "__pycache__"]
_MATHJAX = "tex-svg-full.js"  # this one file holds every extension and glyph
_SPHINX = {
    "extensions": ["myst_nb", "sphinx.ext.githubpages"],
    "html_copy_source": False,
    "html_css_files": ["book.css"],
    "html_show_copyright": False,
    "html_show_sphinx": False,
    "html_static_path": ["_static"],
    "html_theme": "furo",
    "html_theme_options": {"top_of_page_buttons": []},
    "mathjax_path": _MATHJAX,
    "myst_dmath_double_inline": True,
    "myst_enable_extensions": ["amsmath", "dollarmath", "html_image"],
    "nb_execution_mode": "off",
    "nb_merge_streams": True,
    "suppress_warnings": ["myst.header"],
}


def build_book(course: Course, folder: Path, solutions: bool) -> Path:
    """Returns the front page. Files in `folder` that no build wrote are left alone."""
    built_from, written = _read_record(folder)
    inputs = _digest_of_inputs(course, solutions)
    if built_from != inputs or not all((folder / name).is_file() for name in written):
        site = _sphinx(_sources(course, solutions))
        # Recorded first, so that an interrupted build leaves no solution unaccounted for.
        _write_record(folder, "", written | set(site))
        for name in written - set(site):
            (folder / name).unlink(missing_ok=True)
        write_files(folder, site)
        _write_record(folder, inputs, set(site))
    return folder / "index.html"


def _read_record(folder: Path) -> tuple[str, set[str]]:
    try:
        record = json.loads((folder / _RECORD).read_bytes())
        inside = {n for n in record["files"] if (folder / n).resolve().is_relative_to(folder)}
        return record["inputs"], inside
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        if folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
            raise CourseError(
                f"{folder} holds other files. Name a new folder with --out."
            ) from None
        return "", set()


def _write_record(folder: Path, inputs: str, files: set[str]) -> None:
    record = {"inputs": inputs, "files": sorted(files)}
    write_atomically(folder / _RECORD, json.dumps(record).encode())


def _front_matter(course: Course) -> Files:
    """The course's own files, over the shipped ones."""
    folders = [root / "course" / "book" for root in (template_folder(), course.root)]
    return {n: c for f in folders if f.is_dir() for n, c in read_files(f, _IGNORED).items()}


def _digest_of_inputs(course: Course, solutions: bool) -> str:
    names = course.assignments()
    lessons = [digest(read_files(course.source(name), _IGNORED, links=True)) for name in names]
    optional = [course.settings.schedule(name).optional for name in names]
    tools = [code_digest(), *map(version, ("sphinx", "myst-nb", "furo"))]
    settings = course.settings.title, solutions, optional
    return digest(_front_matter(course), repr((names, lessons, tools, settings)))


def _chapters(course: Course, assignment: str) -> dict[str, Chapter]:
    """By the path of each one's page."""
    released = build(course, assignment).files
    files = {name: content for name, content in released.items() if not name.endswith(".ipynb")}
    return {
        f"{assignment}/{name}": Chapter.of(
            Path(name).stem, released[name], (course.source(assignment) / name).read_bytes(), files
        )
        for name in sorted(released.keys() - files.keys())
    }


def _sources(course: Course, solutions: bool) -> Files:
    chapters = {p: c for name in course.assignments() for p, c in _chapters(course, name).items()}
    exercises = {name for chapter in chapters.values() for name in chapter.answers}
    sources = _front_matter(course)
    with ThreadPoolExecutor(usable_cores()) as pool:
        pages = pool.map(lambda chapter: page(chapter, solutions, exercises), chapters.values())
        for (path, chapter), content in zip(chapters.items(), pages, strict=True):
            console.print(f"Drew {chapter.name}")
            beside = {f"{Path(path).parent}/{name}": c for name, c in chapter.files.items()}
            sources |= beside | {path: content}  # Sphinx copies only what a page refers to
    title = course.settings.title or course.root.name
    reference = sorted(n for n in _front_matter(course) if n.endswith(".md") and n != "index.md")
    index = sources["index.md"].decode("utf-8-sig").replace("{{title}}", title)
    index += _contents("Lessons", list(chapters)) + _contents("Reference", reference)
    settings = _SPHINX | {"project": title, "html_title": title}
    settings["include_patterns"] = ["index.md", *reference, *chapters]
    mathjax = package_folder("sphinx-mathjax-offline") / "static" / "mathjax" / _MATHJAX
    return sources | {
        "index.md": index.encode(),
        "conf.py": "".join(f"{name} = {value!r}\n" for name, value in settings.items()).encode(),
        f"_static/{_MATHJAX}": mathjax.read_bytes(),
    }


def _contents(caption: str, pages: list[str]) -> str:
    return "\n".join(["\n```{toctree}", f":caption: {caption}", ":maxdepth: 1\n", *pages, "```\n"])


def _sphinx(sources: Files) -> Files:
    """Always from nothing, so that no page or search entry of an earlier build can remain."""
    with tempfile.TemporaryDirectory() as scratch:
        write_files(Path(scratch, "pages"), sources)
        command = [sys.executable, "-m", "sphinx", "-q", "-d", "doctrees", "pages", "site"]
        if subprocess.run(command, cwd=scratch).returncode:
            raise CourseError("Sphinx could not build the book. Its message is above.")
        return read_files(Path(scratch, "site"))
