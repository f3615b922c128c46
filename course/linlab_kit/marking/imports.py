"""The packages that a lesson may import: the same in the handout and on every grader."""

import ast
import sys

PACKAGES = frozenset(
    {"numpy", "matplotlib", "mpl_toolkits", "pylab", "IPython", "linlab_kit"}
    | {"array_api_compat", "array_api_strict"}
)


def is_offered(module: str) -> bool:
    package = module.partition(".")[0]
    return package in PACKAGES or package in sys.stdlib_module_names


def foreign_imports(source: str) -> set[str]:
    """The packages that `source` imports and the grader does not offer."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except SyntaxError:
        return set()
    modules = [a.name for node in nodes if isinstance(node, ast.Import) for a in node.names]
    modules += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    return {module.partition(".")[0] for module in modules if not is_offered(module)}
