"""What a cell's text defines and imports, found without running it."""

import ast
import re
import warnings

_IPYTHON_ONLY = re.compile(r"^([ \t]*)[%!].*$", re.MULTILINE)
_FUNCTION = re.compile(r"^(?:def|class) +(\w+)", re.MULTILINE)
_MAX_PARSED = 100_000


def defined_functions(source: str) -> list[str]:
    return _FUNCTION.findall(source)


def statements(source: str) -> list[ast.stmt]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(_IPYTHON_ONLY.sub(r"\1pass", source[:_MAX_PARSED])).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def imported_modules(source: str) -> list[str]:
    """Not those in a `try` or an `if`, which the code can do without."""
    modules, waiting = [], list[ast.AST](statements(source))
    while waiting:
        match node := waiting.pop(0):
            case ast.Import(names):
                modules += [alias.name for alias in names]
            case ast.ImportFrom(str(module), names, 0):
                modules += [module, *(f"{module}.{alias.name}" for alias in names)]
            case ast.FunctionDef() | ast.ClassDef() | ast.With():
                waiting += node.body
    return modules


def additions(edited: str, original: str, with_definitions: bool) -> str:
    """The imports, and perhaps the functions and constants, that an edit added to a cell."""
    old = {ast.get_source_segment(original, node) for node in statements(original)}
    wanted: tuple[type, ...] = (ast.Import, ast.ImportFrom)
    if with_definitions:
        wanted += (ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign)
    lines, added = edited.split("\n"), []
    for node in statements(edited):
        text = ast.get_source_segment(edited, node)
        if isinstance(node, wanted) and text and text not in old:
            decorators = getattr(node, "decorator_list", [])
            added += lines[decorators[0].lineno - 1 : node.lineno - 1] if decorators else []
            added.append(text)
    return "\n".join(added)
